//! Puts the words of a page in reading order, with word, line and paragraph breaks.
//!
//! Programs draw a column from top to bottom, and one column after the other. So the order of drawing is kept, except
//! that the pieces of a line are gathered, and that a block which lies wholly above another goes first.

use std::ops::Range;

use super::font::UNMAPPED;
use super::script::{accented, is_right_to_left, is_unspaced, logical_order};
use super::text::Word;
use crate::geometry::{Rect, length};
use crate::sight::Seen;
use crate::writer::{Break, Writer};

/// These are shares of the size of the text. A wider gap than the first is a space, and than the second, a gutter.
const SPACE: f32 = 0.125;
const GUTTER: f32 = 0.85;
/// Baselines that are further apart than the first are those of two lines, and than the second, of two paragraphs.
const SAME_LINE: f32 = 0.55;
const PARAGRAPH: f32 = 1.75;

/// The bytes of the text that is shown, and how many glyphs beside it have no text.
#[derive(Default)]
pub struct Tally {
    pub mapped: usize,
    pub unmapped: usize,
}

/// Where some text is, measured along its own direction and across it.
#[derive(Clone, Copy)]
struct Extent {
    /// In steps of five degrees.
    direction: i32,
    start: f32,
    end: f32,
    baseline: f32,
    size: f32,
}

impl Extent {
    fn of(word: &Word) -> Self {
        let (spot, size) = (word.spot, length(word.spot.up).max(1e-6));
        let run = [spot.end[0] - spot.start[0], spot.end[1] - spot.start[1]];
        let along = if length(run) > 0.05 * size { run } else { [spot.up[1], -spot.up[0]] };
        let is_level = along[0] > 0.0 && along[1].abs() < 0.04 * along[0];
        let direction =
            if is_level { 0 } else { ((along[1].atan2(along[0]).to_degrees() / 5.0).round() as i32).rem_euclid(72) };
        let [x, y] = if direction == 0 { [1.0, 0.0] } else { along.map(|it| it / length(along)) };
        let [start, end] = [spot.start, spot.end].map(|point| point[0] * x + point[1] * y);
        Self { direction, start, end, baseline: spot.start[1] * x - spot.start[0] * y, size }
    }

    fn is_level_with(self, other: Self, tolerance: f32) -> bool {
        self.direction == other.direction
            && (self.baseline - other.baseline).abs() <= tolerance * self.size.max(other.size)
    }

    /// The gap up to `next`, as a share of the size.
    fn gap(self, next: Self) -> f32 {
        (next.start - self.end) / self.size.max(next.size)
    }

    fn take_in(&mut self, other: Self) {
        let main = if other.size > 1.1 * self.size && other.end - other.start > 0.5 * (self.end - self.start) {
            other
        } else {
            *self
        };
        *self = Self { start: self.start.min(other.start), end: self.end.max(other.end), ..main };
    }
}

/// Words that were drawn one after the other along a line.
struct Segment {
    words: Range<usize>,
    extent: Extent,
}

struct Line {
    /// The first word of it that was drawn.
    time: usize,
    segments: Range<usize>,
    extent: Extent,
}

struct Layout<'p> {
    words: Vec<(&'p Word, Extent)>,
    text: &'p str,
    segments: Vec<Segment>,
}

/// Writes what is shown and then what is hidden, so that neither breaks up the sentences of the other.
pub fn write(words: &[Word], text: &str, out: &mut Writer) -> Tally {
    let mut tally = Tally::default();
    for is_hidden in [false, true] {
        let words = words.iter().filter(|word| word.seen.is_hidden() == is_hidden).map(|word| (word, Extent::of(word)));
        let mut layout = Layout { words: words.collect(), text, segments: Vec::new() };
        if !is_hidden {
            let count = |of: fn(&str) -> usize| layout.words.iter().map(|(word, _)| of(&text[word.text.clone()])).sum();
            tally.unmapped = if text.contains(UNMAPPED) { count(|it| it.matches(UNMAPPED).count()) } else { 0 };
            tally.mapped = count(str::len) - UNMAPPED.len_utf8() * tally.unmapped;
        }
        let lines = layout.lines(is_hidden);
        layout.write(&lines, out);
    }
    tally
}

impl Layout<'_> {
    fn lines(&mut self, is_hidden: bool) -> Vec<Line> {
        for (index, &(_, next)) in self.words.iter().enumerate() {
            let follows = |last: Extent| {
                last.is_level_with(next, SAME_LINE)
                    && (-1.0..GUTTER).contains(&last.gap(next))
                    && next.start >= last.start - 0.1 * last.size
            };
            match self.segments.last_mut().filter(|_| follows(self.words[index - 1].1)) {
                Some(segment) => {
                    segment.words.end += 1;
                    segment.extent.take_in(next);
                }
                None => self.segments.push(Segment { words: index..index + 1, extent: next }),
            }
        }
        let line = |at: usize, it: &Segment| Line { time: it.words.start, segments: at..at + 1, extent: it.extent };
        // Hidden text is often piled up, so its place says less than the order in which it was drawn.
        if is_hidden {
            return self.segments.iter().enumerate().map(|(at, segment)| line(at, segment)).collect();
        }
        let by_row = |a: &Extent, b: &Extent| a.direction.cmp(&b.direction).then(b.baseline.total_cmp(&a.baseline));
        self.segments.sort_by(|a, b| by_row(&a.extent, &b.extent));
        let (mut lines, mut start): (Vec<Line>, _) = (Vec::new(), 0);
        while let Some(top) = self.segments.get(start).map(|segment| segment.extent) {
            let is_in_row = |it: &&Segment| {
                it.extent.direction == top.direction
                    && top.baseline - it.extent.baseline <= 0.25 * top.size.min(it.extent.size)
            };
            let end = start + self.segments[start..].iter().take_while(is_in_row).count().max(1);
            self.segments[start..end].sort_by(|a, b| a.extent.start.total_cmp(&b.extent.start));
            for (at, segment) in self.segments.iter().enumerate().take(end).skip(start) {
                match lines.last_mut().filter(|last| at > start && last.extent.gap(segment.extent) < GUTTER) {
                    Some(last) => {
                        (last.time, last.segments.end) = (last.time.min(segment.words.start), at + 1);
                        last.extent.take_in(segment.extent);
                    }
                    None => lines.push(line(at, segment)),
                }
            }
            start = end;
        }
        lines.sort_by_key(|line| line.time);
        self.top_down(lines)
    }

    /// Orders the bands of the page from the top, and within each keeps the order of drawing.
    fn top_down(&self, lines: Vec<Line>) -> Vec<Line> {
        let bounds = |line: &Line| {
            let ends = [&self.segments[line.segments.start], &self.segments[line.segments.end - 1]];
            let (first, last) = (self.words[ends[0].words.start].0.spot, self.words[ends[1].words.end - 1].0.spot);
            Rect::around([first.start, last.end, [first.start[0], first.start[1] + 0.5 * first.up[1]]])
        };
        let mut blocks: Vec<(Rect, Vec<Line>)> = Vec::new();
        for line in lines {
            let (own, next) = (bounds(&line), line.extent);
            let goes_on = |last: Extent| {
                last.direction == next.direction && (-1.0..8.0).contains(&((last.baseline - next.baseline) / last.size))
            };
            match blocks.last_mut().filter(|(_, lines)| lines.last().is_some_and(|last| goes_on(last.extent))) {
                Some((all, lines)) => {
                    *all = all.union(own);
                    lines.push(line);
                }
                None => blocks.push((own, vec![line])),
            }
        }
        blocks.sort_by(|a, b| b.0.max[1].total_cmp(&a.0.max[1]));
        let (mut band, mut floor, mut banded) = (0, f32::MAX, Vec::new());
        for (bounds, lines) in blocks {
            band += usize::from(bounds.max[1] < floor);
            floor = floor.min(bounds.min[1]);
            banded.extend(lines.into_iter().map(|line| (band, line)));
        }
        banded.sort_by_key(|(band, line)| (*band, line.time));
        banded.into_iter().map(|(_, line)| line).collect()
    }

    /// How far apart the letters of a line are, if each is drawn alone and with a gap.
    fn tracking(&self, words: &[usize]) -> f32 {
        let is_letter = |at: &&usize| matches!(self.text[self.words[**at].0.text.clone()].as_bytes(), [b'A'..=b'Z' | b'a'..=b'z'] | [0xc3..=0xd4, _]);
        if words.len() < 4 || 4 * words.iter().filter(is_letter).count() < 3 * words.len() {
            return 0.0;
        }
        let mut gaps: Vec<f32> =
            words.windows(2).map(|pair| self.words[pair[0]].1.gap(self.words[pair[1]].1)).collect();
        gaps.sort_by(f32::total_cmp);
        gaps[gaps.len() / 2].max(0.0)
    }

    /// Spells a line into `text`, and notes where each stretch that is seen alike starts.
    fn spell(&self, words: &[usize], text: &mut String, stretches: &mut Vec<(usize, Seen)>) {
        let (tracking, mut last) = (self.tracking(words), None::<(&Word, Extent)>);
        for &(word, extent) in words.iter().map(|at| &self.words[*at]) {
            let mut own = &self.text[word.text.clone()];
            if let Some((before, place)) = last {
                let (gap, ends) = (place.gap(extent), text.chars().next_back().zip(own.chars().next()));
                // Some programs make text bold by drawing it twice.
                if (extent.start - place.start).abs() < 0.1 * extent.size
                    && gap < 0.0
                    && self.text[before.text.clone()] == *own
                    && !word.seen.is_hidden()
                {
                    continue;
                }
                let is_unspaced = ends.is_some_and(|(a, b)| is_unspaced(a) && is_unspaced(b));
                if let Some(letter) = ends.filter(|_| gap < -0.15).and_then(|(accent, letter)| accented(accent, letter))
                {
                    text.pop();
                    text.push(letter);
                    own = &own[own.ceil_char_boundary(1)..];
                } else if gap > tracking + if is_unspaced { 0.5 } else { SPACE }
                    || gap < -1.0
                    || (word.follows_space
                        && (gap > 0.04 || word.seen.is_hidden())
                        && !text.ends_with(is_right_to_left))
                {
                    text.push(' ');
                }
            }
            if stretches.last().is_none_or(|(_, seen)| *seen != word.seen) {
                stretches.push((text.len(), word.seen));
            }
            text.push_str(own);
            last = Some((word, extent));
        }
    }

    fn write(&self, lines: &[Line], out: &mut Writer) {
        let (mut text, mut stretches, mut words) = (String::new(), Vec::new(), Vec::new());
        let first_letter = |line: &Line| {
            self.text[self.words[self.segments[line.segments.start].words.start].0.text.clone()].chars().next()
        };
        for (index, line) in lines.iter().enumerate() {
            words.extend(self.segments[line.segments.clone()].iter().flat_map(|segment| segment.words.clone()));
            self.spell(&words, &mut text, &mut stretches);
            let is_hidden = stretches.first().is_some_and(|(_, seen)| seen.is_hidden());
            if !text.is_ascii() && text.contains(is_right_to_left) {
                let seen = stretches.drain(..).fold(Seen::Visible, |all, (_, seen)| all.or_worse(seen));
                text = logical_order(&text);
                stretches.push((0, seen));
            }
            let is_hyphenated = text.strip_suffix(['-', '\u{2010}']).is_some_and(|it| it.ends_with(char::is_lowercase));
            let gap = match lines
                .get(index + 1)
                .map(|next| (next, (line.extent.baseline - next.extent.baseline) / line.extent.size))
            {
                Some((next, _)) if line.extent.is_level_with(next.extent, SAME_LINE) => Some(Break::Space),
                Some((next, 0.0..PARAGRAPH)) if is_hyphenated && first_letter(next).is_some_and(char::is_lowercase) => {
                    None
                }
                // Lines that are far apart for their size still read as one sentence to a model.
                Some((_, drop)) if (0.0..PARAGRAPH).contains(&drop) || is_hidden => Some(Break::Line),
                _ => Some(Break::Paragraph),
            };
            if gap.is_none() {
                text.pop();
            }
            for (at, (start, seen)) in stretches.iter().enumerate() {
                let end = stretches.get(at + 1).map_or(text.len(), |(next, _)| *next);
                out.text(text.get(*start..end.min(text.len())).unwrap_or_default(), *seen);
            }
            gap.into_iter().for_each(|gap| out.gap(gap));
            words.clear();
            text.clear();
            stretches.clear();
        }
    }
}
