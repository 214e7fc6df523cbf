/**
 * Returns the number with the fewest digits from low up to, but without, high.
 * @param {number} low
 * @param {number} high
 * @param {number} near the value to round
 * @param {number} fewest digits
 */
export function roundWithin(low, high, near = low / 2 + high / 2, fewest = 1) {
  for (let digits = fewest; digits < 17; digits++) {
    const rounded = Number(near.toPrecision(digits));
    if (rounded >= low && rounded < high) return rounded;
  }
  return low;
}

/** An axis for scores, logarithmic if most of them, or the threshold, would otherwise lie in its first twentieth. */
export class Scale {
  /**
   * @param {number[]} scores ascending
   * @param {number} threshold which the axis takes in, unless that would squeeze the scores
   */
  constructor(scores, threshold) {
    const [least, median, most] = [0, 0.5, 1].map((share) => scores[Math.floor(share * (scores.length - 1))]);
    this.isLog = least >= 0 && most > 20 * (threshold > 0 ? Math.min(median, threshold) : median);
    const floor = Math.max(scores.find((score) => score > 0) ?? 0, Math.min(most / 1e6, Math.max(threshold / 100, most / 1e12)));
    const [low, high] = [this.warp(this.isLog ? floor : least), this.warp(most)];
    const size = Math.abs(high) || 1;
    const span = high - low > size * 1e-9 ? high - low : size;
    const near = Math.max(low - span, Math.min(high + span, this.warp(threshold)));
    this.low = Math.min(low, near) - span / 50;
    this.high = Math.max(high, near) + span / 50;
  }

  /** @param {number} score */
  warp(score) {
    return this.isLog ? Math.log10(Math.max(0, score)) : score;
  }

  /**
   * Returns where a score lies, from 0 to 1.
   * @param {number} score
   */
  place(score) {
    return Math.max(0, Math.min(1, (this.warp(score) - this.low) / (this.high - this.low)));
  }

  /** @param {number} place */
  at(place) {
    const value = this.low + place * (this.high - this.low);
    return this.isLog ? 10 ** value : value;
  }

  ticks() {
    const span = this.high - this.low;
    const unit = 10 ** Math.floor(Math.log10(span / 8));
    const step = this.isLog ? Math.ceil(span / 8) : unit * ([1, 2, 5].find((digit) => 8 * digit * unit >= span) ?? 10);
    const marks = Array.from({ length: 10 }, (_, i) => (Math.floor(this.low / step) + i) * step);
    const ticks = this.isLog ? marks.flatMap((power) => (span < 3 ? [1, 2, 5] : [1]).map((digit) => digit * 10 ** power)) : marks;
    return ticks.map((tick) => Number(tick.toPrecision(12))).filter((tick) => this.place(tick) > 0 && this.place(tick) < 1);
  }
}
