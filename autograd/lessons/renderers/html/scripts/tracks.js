/**
 * Tracks: how a cell or an edge changes as the lesson goes on.
 *
 * A time is a number of completed steps. A track is an array of keyframes in order of time, and
 * its first keyframe is at time 0.
 */

/** Return the keyframe that is in effect at `time`. */
export function getKeyframe(track, time) {
  return track.findLast((keyframe) => keyframe.time <= time);
}

/**
 * Return the { style, text } of a cell in the given state of the stepper.
 *
 * An open question highlights the cells of its own step, but they keep their text from before that
 * step, so that the answer stays hidden. The upstream gradient is given, so it is shown.
 */
export function getCellAppearance(track, { time, isInQuiz, isQuestionOpen }) {
  const { style } = getKeyframe(track, time);
  const isHidden = isQuestionOpen && style !== "stored";
  const keyframe = getKeyframe(track, isHidden ? time - 1 : time);
  return { style, text: (isInQuiz && keyframe.quiz_text) || keyframe.text };
}

/** Return the { style, arrow } of an edge. An open question does not reveal a ReLU that is off. */
export function getEdgeAppearance(track, { time, isQuestionOpen }) {
  const keyframe = getKeyframe(track, time);
  return isQuestionOpen && keyframe.style === "off" ? getKeyframe(track, time - 1) : keyframe;
}
