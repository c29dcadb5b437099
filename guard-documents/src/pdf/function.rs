//! The functions of PDF, which give the colours of spot inks and gradients.

use super::syntax::{Lexer, Token};
use super::value::Value;

/// Longer programs are not run, and deeper functions are not read.
const MAX_PROGRAM: usize = 512;
const MAX_DEPTH: usize = 4;

pub struct Function {
    domain: Vec<f32>,
    range: Vec<f32>,
    body: Body,
}

enum Body {
    Sampled { sizes: Vec<f32>, bits: usize, encode: Vec<f32>, decode: Vec<f32>, samples: Vec<u8> },
    Power { start: Vec<f32>, end: Vec<f32>, exponent: f32 },
    Stitched { parts: Vec<Function>, bounds: Vec<f32>, encode: Vec<f32> },
    Program(Vec<Step>),
}

enum Step {
    Push(f32),
    Call(Box<[u8]>),
}

fn pair(list: &[f32], index: usize) -> Option<[f32; 2]> {
    list.as_chunks().0.get(index).copied()
}

fn rescale(value: f32, [from, to]: [f32; 2], [low, high]: [f32; 2]) -> f32 {
    if from == to { low } else { low + (value - from) / (to - from) * (high - low) }
}

fn clamped(values: &[f32], bounds: &[f32]) -> Vec<f32> {
    let clamp = |(at, value): (usize, &f32)| pair(bounds, at).map_or(*value, |[low, high]| value.max(low).min(high));
    values.iter().enumerate().map(clamp).collect()
}

/// The `index`th sample of `bits` bits.
pub fn sample(data: &[u8], bits: usize, index: usize) -> Option<u32> {
    let (start, end) = (index.checked_mul(bits)?, index.checked_add(1)?.checked_mul(bits)?);
    let all = data.get(start / 8..end.div_ceil(8))?.iter().fold(0, |all, byte| all << 8 | u64::from(*byte));
    Some((all >> (end.next_multiple_of(8) - end) & ((1 << bits) - 1)) as u32)
}

impl Function {
    pub fn read(value: Value<'_>) -> Option<Self> {
        Self::nested(value, 0)
    }

    fn nested(value: Value<'_>, depth: usize) -> Option<Self> {
        value.file.budget.nodes(8).ok().filter(|()| depth <= MAX_DEPTH)?;
        let list =
            |key: &str| Some(value.get(key).numbers()).filter(|it| value.file.budget.nodes(it.len() / 4).is_ok());
        let or = |list: Vec<f32>, default: f32| if list.is_empty() { vec![default] } else { list };
        let body = match value.get("FunctionType").integer()? {
            0 => Body::Sampled {
                sizes: list("Size")?,
                bits: value.get("BitsPerSample").index().filter(|bits| (1..=32).contains(bits))?,
                encode: list("Encode")?,
                decode: list("Decode")?,
                samples: value.data().into_owned(),
            },
            2 => Body::Power {
                start: or(list("C0")?, 0.0),
                end: or(list("C1")?, 1.0),
                exponent: value.get("N").number()?,
            },
            3 => Body::Stitched {
                parts: value.get("Functions").items().map(|it| Self::nested(it, depth + 1)).collect::<Option<_>>()?,
                bounds: list("Bounds")?,
                encode: list("Encode")?,
            },
            _ => {
                let data = value.data();
                let steps = Lexer::new(&data, 0).take(MAX_PROGRAM + 1).filter_map(|token| match token {
                    Token::Number(number) => Some(Step::Push(number as f32)),
                    Token::Word(word) => Some(Step::Call(word.into())),
                    _ => None,
                });
                Body::Program(Some(steps.collect::<Vec<_>>()).filter(|steps| steps.len() <= MAX_PROGRAM)?)
            }
        };
        let (domain, range) = (list("Domain")?, list("Range")?);
        let is_small = range.len() <= 64 && !matches!(&body, Body::Power { start, .. } if start.len() > 32);
        is_small.then_some(Self { domain, range, body })
    }

    pub fn apply(&self, inputs: &[f32]) -> Option<Vec<f32>> {
        let inputs = clamped(inputs, &self.domain);
        let first = *inputs.first()?;
        let outputs = match &self.body {
            Body::Power { start, end, exponent } => {
                start.iter().zip(end).map(|(start, end)| start + first.powf(*exponent) * (end - start)).collect()
            }
            Body::Stitched { parts, bounds, encode } => {
                let (at, [low, high]) = (bounds.partition_point(|bound| *bound <= first), pair(&self.domain, 0)?);
                let span = [at.checked_sub(1).map_or(low, |it| bounds[it]), bounds.get(at).copied().unwrap_or(high)];
                parts.get(at)?.apply(&[rescale(first, span, pair(encode, at)?)])?
            }
            Body::Sampled { sizes, bits, encode, decode, samples } => {
                let count = self.range.len() / 2;
                let read = |cell: f32, at: usize| {
                    let level = sample(samples, *bits, (cell as usize).checked_mul(count)?.checked_add(at)?)? as f32;
                    Some(rescale(
                        level,
                        [0.0, (*bits as f32).exp2() - 1.0],
                        pair(decode, at).or(pair(&self.range, at))?,
                    ))
                };
                // Along the first input it is interpolated, and along the others the nearest sample is taken.
                let (mut cell, mut stride) = (0.0, 1.0);
                for (at, (input, size)) in inputs.iter().zip(sizes).enumerate() {
                    let place = rescale(*input, pair(&self.domain, at)?, pair(encode, at).unwrap_or([0.0, size - 1.0]));
                    let place = place.min(size - 1.0).max(0.0);
                    cell += stride * if at == 0 { place } else { place.round() };
                    stride *= size;
                }
                let mix =
                    |at| Some(rescale(cell.fract(), [0.0, 1.0], [read(cell.floor(), at)?, read(cell.ceil(), at)?]));
                (0..count).map(mix).collect::<Option<_>>()?
            }
            Body::Program(steps) => run(steps, inputs)?,
        };
        Some(clamped(&outputs, &self.range))
    }
}

/// Runs the arithmetic that tint transforms are made of. A program with a branch gives nothing.
fn run(steps: &[Step], mut stack: Vec<f32>) -> Option<Vec<f32>> {
    for step in steps {
        let word = match step {
            Step::Push(number) => {
                stack.push(*number);
                continue;
            }
            Step::Call(word) if matches!(&**word, b"{" | b"}" | b"cvr") => continue,
            Step::Call(word) => &**word,
        };
        let top = stack.pop().filter(|_| stack.len() < MAX_PROGRAM)?;
        match word {
            b"pop" => {}
            b"dup" => stack.extend([top; 2]),
            b"neg" => stack.push(-top),
            b"abs" => stack.push(top.abs()),
            b"index" => stack.push(*stack.iter().rev().nth(top as usize)?),
            b"copy" => stack.extend_from_within(stack.len().checked_sub(top as usize)?..),
            _ => match (word, stack.pop()?) {
                (b"add", under) => stack.push(under + top),
                (b"sub", under) => stack.push(under - top),
                (b"mul", under) => stack.push(under * top),
                (b"div", under) => stack.push(under / top),
                (b"exch", under) => stack.extend([top, under]),
                (b"roll", count @ 1.0..) => {
                    let start = stack.len().checked_sub(count as usize)?;
                    stack[start..].rotate_right((top as i64).rem_euclid(count as i64) as usize);
                }
                _ => return None,
            },
        }
    }
    Some(stack)
}
