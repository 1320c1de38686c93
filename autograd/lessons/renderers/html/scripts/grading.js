/**
 * Parse and grade an answer, as grading/parser.py and grading/grader.py do.
 *
 * Python supplies every pattern, value, tolerance and message: `rules` is its GradingData and `key`
 * is an AnswerKeyData. This module uses no DOM, so the tests also run it in Node.js.
 */

/** Return the message for a text that is not a number, or "" if it is one. */
export function findParseError(text, rules) {
  if (text.length > rules.parser.max_length) {
    return fillTemplate(rules.messages.too_long, { limit: rules.parser.max_length });
  }
  const normalized = normalizeText(text, rules.parser);
  const quoted = { text: `“${text}”` };
  if (normalized.match(rules.parser.ambiguous_comma_pattern)) {
    return fillTemplate(rules.messages.ambiguous_comma, quoted);
  }
  const isNumber = Number.isFinite(parseNumber(normalized, rules.parser));
  return isNumber ? "" : fillTemplate(rules.messages.not_a_number, quoted);
}

/**
 * Grade `texts`, which hold one readable number for each entry of the answer.
 *
 * Returns { verdict, message, topic }. The verdict is "right", "too rough" or "wrong".
 */
export function gradeAnswer(texts, key, rules) {
  const { messages } = rules;
  const answer = new Answer(texts, key, rules);
  const makeMark = (verdict, sentence, detail, topic = "") => {
    return { verdict, message: `${sentence} ${detail}`.trim(), topic };
  };
  const locateEntry = (index) => {
    const values = { entry: key.entry_labels[index], text: texts[index] };
    return texts.length > 1 ? fillTemplate(messages.check_entry, values) : "";
  };

  const distantIndices = answer.indices.filter((index) => answer.isDistant(index));
  const wrongIndex = distantIndices.find((index) => !answer.isInBounds(index));
  if (wrongIndex !== undefined) {
    const distractors = key.distractors.filter(({ target }) => answer.matches(target));
    const detail = describeMistakes(distractors, messages) || locateEntry(wrongIndex);
    return makeMark("wrong", messages.wrong, detail, distractors[0]?.topic ?? key.topic);
  }
  if (distantIndices.length > 0) {
    return makeMark("too rough", messages.rounded_too_early, locateEntry(distantIndices[0]));
  }
  const roughIndex = answer.findRoughIndex();
  return roughIndex === undefined
    ? makeMark("right", messages.right, "")
    : makeMark("too rough", messages.too_rough, locateEntry(roughIndex));
}

/** A typed answer, and its comparisons with the targets of an answer key. */
class Answer {
  #key;
  #rules;
  #numbers;
  #isSingleDigit; // per entry, whether it is one digit that counts as exact
  #resolutions; // per entry, the value of one unit in its last significant digit
  #magnitude; // the largest absolute value of an entry
  #noise; // the error that floating-point arithmetic may cause

  constructor(texts, key, rules) {
    const normalized = texts.map((text) => normalizeText(text, rules.parser));
    const resolutions = normalized.map((text) => parseResolution(text, rules.parser));
    this.indices = [...texts.keys()];
    this.#key = key;
    this.#rules = rules;
    this.#numbers = normalized.map((text) => parseNumber(text, rules.parser));
    this.#magnitude = Math.max(...this.#numbers.map(Math.abs));
    this.#noise = rules.epsilon * (this.#magnitude || 1);
    this.#isSingleDigit = this.#numbers.map(
      (number, index) =>
        key.single_digit_is_exact && resolutions[index] === 1 && Math.abs(number) < 10,
    );
    this.#resolutions = this.#refine(resolutions);
  }

  /** Whether the entry at `index` is neither close to the correct value nor a rounding of it. */
  isDistant(index) {
    const { correct } = this.#key;
    return !this.#isClose(correct, index) && !this.#isRounding(correct, index);
  }

  /** Whether the rounding of earlier results can explain the entry at `index`. */
  isInBounds(index) {
    const number = this.#numbers[index];
    let resolution = this.#resolutions[index];
    if (this.#isSingleDigit[index]) {
      const { zero_resolution: ofZero, single_digit_resolution: ofDigit } = this.#rules;
      resolution = Math.max(resolution, number === 0 ? ofZero : ofDigit);
    }
    const margin = resolution / 2 + this.#noise;
    const { lower_bounds: lowerBounds, upper_bounds: upperBounds } = this.#key;
    return Math.max(lowerBounds[index] - number, number - upperBounds[index]) <= margin;
  }

  /** Return the first index whose entry needs more digits, or undefined if none does. */
  findRoughIndex() {
    const { correct, distractors } = this.#key;
    const isAmbiguous = distractors
      .filter((distractor) => distractor.must_be_excluded)
      .some(({ target }) => this.indices.every((index) => this.#couldComeFrom(target, index)));
    return this.indices.find(
      (index) => !this.#matchesEntry(correct, index) || (isAmbiguous && !this.#isExact(index)),
    );
  }

  /** Whether every entry is close to `target`, or is a rounding of it with enough digits. */
  matches(target) {
    return this.indices.every((index) => this.#matchesEntry(target, index));
  }

  #matchesEntry(target, index) {
    return (
      this.#isClose(target, index) || (!this.#isVague(index) && this.#isRounding(target, index))
    );
  }

  /** Whether the entry is a rounding of `target`, perhaps from an old weight rounded alike. */
  #couldComeFrom(target, index) {
    const resolution = this.#resolutions[index];
    const oldWeight = this.#key.old_weights[index];
    const roundedWeight = Math.floor(oldWeight / resolution + 0.5) * resolution;
    const value = target.values[0][index] + (roundedWeight - oldWeight);
    const error = Math.abs(value - this.#numbers[index]);
    return this.#isRounding(target, index) || error <= resolution / 2;
  }

  #isExact(index) {
    const value = this.#key.correct.values[0][index];
    return Math.abs(this.#numbers[index] - value) <= this.#rules.epsilon * (1 + Math.abs(value));
  }

  /** Take a single digit as exact. Beside a larger entry, it or a 0 has that entry's resolution. */
  #refine(resolutions) {
    const largestIndex = this.#numbers.map(Math.abs).indexOf(this.#magnitude);
    const coarsest = this.#isSingleDigit[largestIndex] ? 0 : resolutions[largestIndex];
    return resolutions.map((resolution, index) =>
      this.#isSingleDigit[index] || this.#numbers[index] === 0
        ? Math.min(resolution, coarsest)
        : resolution,
    );
  }

  /** Whether the entry has one significant digit, or zeros that may not be significant. */
  #isVague(index) {
    return this.#resolutions[index] > Math.min(1, this.#magnitude / 9.5);
  }

  #isClose(target, index) {
    return this.#computeError(target, index) <= target.tolerances[index];
  }

  #isRounding(target, index) {
    return this.#computeError(target, index) <= this.#resolutions[index] / 2;
  }

  #computeError(target, index) {
    const errors = target.values.map((values) => Math.abs(values[index] - this.#numbers[index]));
    return Math.min(...errors) - this.#noise;
  }
}

function describeMistakes(distractors, messages) {
  const sentences = distractors.map((distractor) => distractor.sentence);
  const preface = sentences.length > 1 ? messages.several_mistakes : "";
  return preface + sentences.join(messages.mistake_separator);
}

function normalizeText(text, parser) {
  let normalized = text;
  for (const [pattern, replacement] of parser.replacements) {
    normalized = normalized.replace(new RegExp(pattern, "g"), replacement);
  }
  return normalized.trim();
}

/** Return the value of a decimal or a fraction, or NaN if `normalized` is neither. */
function parseNumber(normalized, parser) {
  const match = normalized.match(parser.answer_pattern);
  if (!match) {
    return Number.NaN;
  }
  const [, numerator, denominator = "1"] = match;
  return Number(numerator.replace(",", ".")) / Number(denominator.replace(",", "."));
}

/** Return the value of one unit in the last significant digit, or 0 for a fraction. */
function parseResolution(normalized, parser) {
  const match = normalized.match(parser.precision_pattern);
  if (!match) {
    return 0;
  }
  const [, trailingZeros = "", decimals = "", exponent = "0"] = match;
  return Number(`1e${trailingZeros.length - decimals.length + Number(exponent)}`);
}

/** Replace each `{name}` in `template` with `values[name]`. */
function fillTemplate(template, values) {
  return template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}
