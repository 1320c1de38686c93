/** The stepper's state, and the actions that change it. Each action ends by rendering the page. */

import { AnswerForm } from "./answer_form.js";
import { describeSelection } from "./details.js";
import { clamp, getElement } from "./dom.js";
import { findParseError, gradeAnswer } from "./grading.js";
import { Graph } from "./graph.js";
import { Panel } from "./panel.js";
import { findQuestionNumbers, Quiz } from "./quiz.js";
import { Viewport } from "./viewport.js";

const PLAY_INTERVAL_MS = 1500;
const START_REFERENCES = [{ node_index: 0, name: "", role: "operand" }];
const HELP = "Press Next to step. Choose a box or a matrix entry to see how it is computed.";

export class Stepper {
  time = 0; // the number of completed steps
  #data;
  #form = new AnswerForm();
  #formStep = null; // the step that the form is laid out for
  #playTimer = null;
  #quiz = null;
  #selection = null; // the `data-details` attribute of the selected node or matrix entry

  /** `data` is the PageData that schema.py declares. */
  constructor(data) {
    this.#data = data;
    this.stepCount = data.steps.length;
    this.graph = new Graph(data);
    this.viewport = new Viewport(this.graph, data.theme.font_size);
    this.panel = new Panel(data.theme);
  }

  get hasQuestions() {
    return findQuestionNumbers(this.#data.steps, 0).length > 0;
  }

  /** The last completed step, or undefined at time 0. */
  get #step() {
    return this.#data.steps[this.time - 1];
  }

  get #isQuestionOpen() {
    return this.time === this.#quiz?.openStepNumber;
  }

  /** Return the number of the first step of a pass, or 0 if the lesson has no such pass. */
  findFirstStep(kind) {
    return this.#data.steps.findIndex((step) => step.kind === kind) + 1;
  }

  /** Divide the window between the graph and the panel. */
  layOut() {
    this.panel.reserveHeight(this.#data.steps, this.viewport);
    this.#render();
  }

  goTo(time) {
    this.#pause();
    this.#setTime(time);
  }

  goToPass(kind) {
    const stepNumber = this.findFirstStep(kind);
    if (stepNumber > 0) {
      this.goTo(stepNumber);
    }
  }

  goBack() {
    this.goTo(this.time - 1);
  }

  /** Go to the next step or, if a question is open, check its answer. */
  goForward() {
    if (this.#isQuestionOpen) {
      this.checkAnswer();
    } else {
      this.goTo(this.time + 1);
    }
  }

  togglePlay() {
    if (this.#playTimer !== null) {
      this.goTo(this.time);
      return;
    }
    this.#playTimer = setInterval(() => this.#setTime(this.time + 1), PLAY_INTERVAL_MS);
    this.#setTime(this.time === this.stepCount ? 0 : this.time + 1);
  }

  /** Select the node or matrix entry that contains `element`, or deselect it if it is selected. */
  toggleSelection(element) {
    const selection = element.closest("[data-details]")?.dataset.details ?? null;
    this.#select(selection === this.#selection ? null : selection);
  }

  /** Select the next entry in `direction`, within the cell of a matrix that holds the selection. */
  moveSelection(cell, direction) {
    this.#select(this.graph.findAdjacentEntry(cell, direction).dataset.details);
  }

  toggleQuiz() {
    if (this.#quiz) {
      this.#stopQuiz();
    } else {
      this.#startQuiz();
    }
  }

  /** Grade what is in the form. An incomplete, unreadable or too rough answer is asked for again. */
  checkAnswer() {
    const rules = this.#data.grading;
    const texts = this.#form.getTexts();
    const errors = texts.map((text) => text && findParseError(text, rules));
    const invalidIndex = errors.findIndex(Boolean);
    if (invalidIndex >= 0) {
      this.#askAgain(errors[invalidIndex], invalidIndex);
      return;
    }
    if (texts.includes("")) {
      // Enter in a filled field only moves on to the next empty one.
      const message = this.#form.isFocusedFieldFilled()
        ? ""
        : "Type your answer, or press Give up.";
      this.#askAgain(message, texts.indexOf(""));
      return;
    }
    const mark = gradeAnswer(texts, this.#step.question.key, rules);
    if (mark.verdict === "too rough") {
      this.#askAgain(mark.message, 0);
      return;
    }
    this.#quiz.recordMark(mark, texts);
    this.#setTime(this.time);
  }

  giveUp() {
    this.#quiz.giveUp();
    this.#setTime(this.time);
  }

  #select(selection) {
    if (this.#quiz) {
      return; // Its details would reveal the answers.
    }
    this.#selection = selection;
    this.#pause();
    this.#render();
  }

  #askAgain(message, fieldIndex) {
    this.panel.showVerdict(message);
    this.#form.focusField(fieldIndex);
  }

  #startQuiz() {
    const { steps, grading } = this.#data;
    const startTime = findQuestionNumbers(steps, this.time).length > 0 ? this.time : 0;
    this.#quiz = new Quiz(steps, startTime, grading);
    this.goTo(startTime + 1);
  }

  #stopQuiz() {
    const time = this.#isQuestionOpen ? this.time - 1 : this.time; // to keep its answer hidden
    const summary = this.#quiz.formatSummary();
    this.#quiz = null;
    this.#formStep = null;
    this.goTo(time);
    this.panel.showVerdict(summary);
  }

  #pause() {
    clearInterval(this.#playTimer);
    this.#playTimer = null;
  }

  #setTime(time) {
    this.time = clamp(time, 0, Math.min(this.stepCount, this.#quiz?.openStepNumber ?? Infinity));
    this.#selection = null;
    if (this.time === this.stepCount || this.#isQuestionOpen) {
      this.#pause();
    }
    const wasTyping = this.#form.hasFocus;
    this.#render();
    if (this.#isQuestionOpen) {
      this.#form.focusField(0);
    } else if (wasTyping) {
      getElement("next").focus();
    }
  }

  #render() {
    this.graph.render({
      time: this.time,
      isInQuiz: this.#quiz !== null,
      isQuestionOpen: this.#isQuestionOpen,
      selection: this.#selection,
    });
    this.#renderToolbar();
    this.#renderForm();
    this.#renderPanel();
    this.viewport.setTargets(this.graph.findTargets(this.#step?.references ?? START_REFERENCES));
  }

  #renderToolbar() {
    const isAtEnd = this.time === this.stepCount && !this.#isQuestionOpen;
    getElement("slider").value = this.time;
    getElement("slider").setAttribute("aria-valuetext", `Step ${this.time} of ${this.stepCount}`);
    getElement("back").setAttribute("aria-disabled", this.time === 0);
    getElement("next").setAttribute("aria-disabled", isAtEnd);
    getElement("play").setAttribute("aria-pressed", this.#playTimer !== null);
    getElement("quiz").setAttribute("aria-pressed", this.#quiz !== null);
    for (const button of getElement("passes").children) {
      button.setAttribute("aria-current", button.dataset.kind === this.#step?.kind);
    }
  }

  #renderForm() {
    this.#form.element.hidden = !this.#isQuestionOpen;
    if (this.#isQuestionOpen && this.#formStep !== this.#step) {
      this.#formStep = this.#step;
      this.#form.reset(this.#step.question.key);
    }
  }

  #renderPanel() {
    this.panel.element.classList.toggle("in-quiz", this.#quiz !== null);
    if (this.#selection !== null) {
      this.panel.render(describeSelection(this.#data, this.#selection, this.time));
    } else if (this.time === 0) {
      this.panel.render({ title: `${this.stepCount} steps`, remarks: [HELP, this.#data.givens] });
    } else if (this.#isQuestionOpen) {
      const title = `Step ${this.time} of ${this.stepCount}: your turn`;
      this.panel.render({ title, remarks: this.#step.question.lines });
    } else {
      this.panel.render(this.#step, this.#quiz?.formatVerdict(this.time));
    }
  }
}
