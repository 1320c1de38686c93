/** The state of one quiz: which questions are answered, and the score. */

/** Return the numbers of the steps after `time` that have a question. Steps count from 1. */
export function findQuestionNumbers(steps, time) {
  return steps.flatMap((step, index) => (step.question && index >= time ? [index + 1] : []));
}

export class Quiz {
  #steps;
  #rules;
  #questionNumbers;
  #results = new Map(); // from a step's number to { isRight, topic, message }

  /** Start a quiz of the questions after `startTime`. `rules` are the constants of grading. */
  constructor(steps, startTime, rules) {
    this.#steps = steps;
    this.#rules = rules;
    this.#questionNumbers = findQuestionNumbers(steps, startTime);
    this.startTime = startTime;
  }

  /** The number of the first unanswered step, which cannot be passed, or else Infinity. */
  get openStepNumber() {
    return this.#questionNumbers[this.#results.size] ?? Infinity;
  }

  /** Record the mark for the open question. `texts` are what was typed for each entry. */
  recordMark(mark, texts) {
    const isRight = mark.verdict === "right";
    const answer = formatAnswer(texts, this.#getOpenQuestion().key.shape);
    const message = isRight ? `✓ ${mark.message}` : `✗ ${mark.message}\nYour answer: ${answer}`;
    this.#results.set(this.openStepNumber, { isRight, topic: mark.topic, message });
  }

  giveUp() {
    const { topic } = this.#getOpenQuestion().key;
    this.#results.set(this.openStepNumber, { isRight: false, topic, message: "Given up." });
  }

  /** Return the verdict on the step that ends at `time`, followed by the score. */
  formatVerdict(time) {
    if (time <= this.startTime) {
      return "";
    }
    const message = this.#results.get(time)?.message ?? this.#rules.messages.not_asked;
    const isFinished = this.openStepNumber === Infinity && time >= this.#questionNumbers.at(-1);
    const score = this.#formatScore();
    return `${message}\n${isFinished ? `Finished. ${score}${this.#formatAdvice()}` : score}`;
  }

  /** Return the message for a quiz that the student stops. */
  formatSummary() {
    return this.#results.size > 0 ? `Stopped. ${this.#formatScore()}${this.#formatAdvice()}` : "";
  }

  #getOpenQuestion() {
    return this.#steps[this.openStepNumber - 1].question;
  }

  #formatScore() {
    const rightCount = [...this.#results.values()].filter((result) => result.isRight).length;
    return `Score: ${rightCount} of ${this.#results.size}`;
  }

  /** Return the topics of the missed questions, as a sentence to follow the score. */
  #formatAdvice() {
    const stepsByTopic = new Map();
    for (const [number, { isRight, topic }] of this.#results) {
      if (!isRight) {
        stepsByTopic.set(topic, [...(stepsByTopic.get(topic) ?? []), number]);
      }
    }
    const topics = [...stepsByTopic].map(
      ([topic, numbers]) => `${topic} (step${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")})`,
    );
    return topics.length > 0 ? `. To practise: ${topics.join("; ")}.` : "";
  }
}

/** Join the entries of an answer, as in "1, 2; 3, 4". */
function formatAnswer(texts, [rowCount, columnCount]) {
  const rows = Array.from({ length: rowCount }, (_, row) =>
    texts.slice(row * columnCount, (row + 1) * columnCount).join(", "),
  );
  return rows.join("; ");
}
