//! Colours in every notation of CSS Color 5, and the old notation of HTML attributes.

use color::{ColorSpaceTag as Tag, DynamicColor, Flags, HueDirection};
use cssparser::color::{parse_hash_color, parse_named_color};
use cssparser::{Parser, Token};

use super::number::{self, Unit};
use super::{CURRENT_COLOR, Value, attempt, comma, function, inside, skip_rest, slash, url, word};

/// Red, green, blue and alpha in sRGB.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rgba(pub [u8; 4]);

impl Rgba {
    pub const WHITE: Self = Self::hex(0xffffff);
    pub const BLACK: Self = Self::hex(0);
    pub const TRANSPARENT: Self = Self([0; 4]);

    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8, 255])
    }

    pub fn alpha(self) -> u8 {
        self.0[3]
    }

    /// This colour painted over an opaque one.
    pub fn over(self, below: Self) -> Self {
        let alpha = u32::from(self.alpha());
        let mix = |channel: usize| {
            ((u32::from(self.0[channel]) * alpha + u32::from(below.0[channel]) * (255 - alpha) + 127) / 255) as u8
        };
        Self([mix(0), mix(1), mix(2), 255])
    }

    /// The largest difference in any channel.
    pub fn distance(self, other: Self) -> u8 {
        (0..4).map(|channel| self.0[channel].abs_diff(other.0[channel])).max().unwrap_or(0)
    }

    fn to_dynamic(self) -> DynamicColor {
        DynamicColor {
            cs: Tag::Srgb,
            flags: Flags::default(),
            components: self.0.map(|channel| f32::from(channel) / 255.0),
        }
    }

    fn from_dynamic(color: DynamicColor) -> Self {
        Self(color.convert(Tag::Srgb).components.map(|channel| (channel * 255.0).round() as u8))
    }
}

/// A colour, `currentcolor`, or [`Value::Unknown`] for one that is derived from it.
pub fn parse(input: &mut Parser<'_>) -> Option<Value> {
    attempt(input, |input| match input.next().ok()? {
        Token::Hash(digits) | Token::IDHash(digits) => hex(digits).map(Value::Color),
        Token::Ident(name) if name.eq_ignore_ascii_case("currentcolor") => Some(CURRENT_COLOR),
        Token::Ident(name) => named(name).map(Value::Color),
        Token::Function(name) => {
            let name = name.to_ascii_lowercase();
            inside(input, |input| in_function(&name, input))
        }
        _ => None,
    })
}

pub fn hex(digits: &str) -> Option<Rgba> {
    let (red, green, blue, alpha) = parse_hash_color(digits.as_bytes()).ok()?;
    Some(Rgba([red, green, blue, (alpha * 255.0).round() as u8]))
}

fn named(name: &str) -> Option<Rgba> {
    if let Ok((red, green, blue)) = parse_named_color(name) {
        return Some(Rgba([red, green, blue, 255]));
    }
    Some(Rgba::hex(match name.to_ascii_lowercase().as_str() {
        "transparent" => return Some(Rgba::TRANSPARENT),
        "canvas" | "field" | "window" | "highlighttext" | "selecteditemtext" | "accentcolortext" | "background"
        | "menu" => 0xffffff,
        "infobackground" | "appworkspace" | "scrollbar" | "activecaption" | "inactivecaption" => 0xffffff,
        "canvastext" | "fieldtext" | "buttontext" | "marktext" | "windowtext" | "menutext" | "infotext"
        | "captiontext" => 0,
        "buttonborder" | "windowframe" | "activeborder" | "inactiveborder" | "threedshadow" | "threeddarkshadow" => 0,
        "buttonface" | "threedface" | "buttonhighlight" | "buttonshadow" => 0xefefef,
        "linktext" | "-webkit-link" | "visitedtext" => 0x0000ee,
        "highlight" | "selecteditem" | "accentcolor" => 0x1967d2,
        "activetext" => 0xff0000,
        "graytext" => 0x808080,
        "mark" => 0xffff00,
        _ => return None,
    }))
}

fn space(name: &str) -> Option<Tag> {
    Some(match name.to_ascii_lowercase().as_str() {
        "srgb" => Tag::Srgb,
        "srgb-linear" => Tag::LinearSrgb,
        "display-p3" => Tag::DisplayP3,
        "a98-rgb" => Tag::A98Rgb,
        "prophoto-rgb" => Tag::ProphotoRgb,
        "rec2020" => Tag::Rec2020,
        "xyz" | "xyz-d65" => Tag::XyzD65,
        "xyz-d50" => Tag::XyzD50,
        "hsl" | "hsla" => Tag::Hsl,
        "hwb" => Tag::Hwb,
        "lab" => Tag::Lab,
        "lch" => Tag::Lch,
        "oklab" => Tag::Oklab,
        "oklch" => Tag::Oklch,
        _ => return None,
    })
}

fn unknown(input: &mut Parser<'_>) -> Option<Value> {
    skip_rest(input);
    Some(Value::Unknown)
}

fn in_function(name: &str, input: &mut Parser<'_>) -> Option<Value> {
    match name {
        "color-mix" => return mix(input),
        "contrast-color" => return unknown(input),
        "light-dark" => return parse(input).filter(|_| comma(input) && parse(input).is_some()),
        "rgb" | "rgba" | "hsl" | "hsla" | "hwb" | "lab" | "lch" | "oklab" | "oklch" | "color" => {}
        _ => return None,
    }
    let origin = match word(input, &["from"]).map(|_| parse(input)) {
        Some(Some(Value::Color(origin))) => Some(origin),
        Some(other) => return other.and_then(|_| unknown(input)),
        None => None,
    };
    let (cs, scale) = match name {
        "rgb" | "rgba" => (Tag::Srgb, 255.0),
        "color" => (space(input.expect_ident().ok()?)?, 1.0),
        _ => (space(name)?, 1.0),
    };
    // The name of each channel, and what 100% of it is.
    let (names, wholes) = match cs {
        Tag::Hsl => (["h", "s", "l"], [360.0, 100.0, 100.0]),
        Tag::Hwb => (["h", "w", "b"], [360.0, 100.0, 100.0]),
        Tag::Lab => (["l", "a", "b"], [100.0, 125.0, 125.0]),
        Tag::Lch => (["l", "c", "h"], [100.0, 150.0, 360.0]),
        Tag::Oklab => (["l", "a", "b"], [1.0, 0.4, 0.4]),
        Tag::Oklch => (["l", "c", "h"], [1.0, 0.4, 360.0]),
        Tag::XyzD50 | Tag::XyzD65 => (["x", "y", "z"], [1.0; 3]),
        _ => (["r", "g", "b"], [scale; 3]),
    };
    let mut components = origin.map_or([0.0, 0.0, 0.0, 1.0], |origin| origin.to_dynamic().convert(cs).components);
    let mut constants = vec![("none", 0.0)];
    if origin.is_some() {
        constants.extend(names.into_iter().zip(components.map(|it| it * scale)).chain([("alpha", components[3])]));
    }
    let channel = |input: &mut Parser<'_>, whole: f32| {
        let found = number::quantity(input, &constants)?;
        if found.unit == Unit::Degrees { Some(found.amount.px) } else { found.out_of(whole) }
    };
    let mut has_commas = false;
    for index in 0..3 {
        components[index] = channel(input, wholes[index])? / scale;
        match (index, index < 2 && comma(input)) {
            (0, found) => has_commas = found,
            (1, found) if found != has_commas => return None,
            _ => {}
        }
    }
    if if has_commas { comma(input) } else { slash(input) } {
        components[3] = channel(input, 1.0)?;
    }
    Some(Value::Color(Rgba::from_dynamic(DynamicColor { cs, flags: Flags::default(), components })))
}

fn mix(input: &mut Parser<'_>) -> Option<Value> {
    let mut cs = Tag::Oklab;
    if word(input, &["in"]).is_some() {
        cs = space(input.expect_ident().ok()?)?;
        while input.try_parse(|input| input.expect_ident().map(drop)).is_ok() {}
        comma(input).then_some(())?;
    }
    let part = |input: &mut Parser<'_>| {
        let (before, color) = (number::fraction(input), parse(input)?);
        Some((color, before.or_else(|| number::fraction(input))))
    };
    let (first, first_share) = part(input).filter(|_| comma(input))?;
    let (second, second_share) = part(input)?;
    let (Value::Color(first), Value::Color(second)) = (first, second) else { return Some(Value::Unknown) };
    let first_share = first_share.unwrap_or(1.0 - second_share.unwrap_or(0.5));
    let total = first_share + second_share.unwrap_or(1.0 - first_share);
    let mut mixed =
        first.to_dynamic().interpolate(second.to_dynamic(), cs, HueDirection::Shorter).eval(1.0 - first_share / total);
    mixed.components[3] *= total.min(1.0);
    (total > 0.0).then(|| Value::Color(Rgba::from_dynamic(mixed)))
}

/// The colours among the remaining tokens, as the two that differ most. `None` if there is none.
pub fn extremes(input: &mut Parser<'_>) -> Option<Value> {
    let mut found: Option<Value> = None;
    while !input.is_exhausted() {
        found = match (parse(input), found) {
            (None, _) => input.next().map_or(found, |_| found),
            (Some(Value::Color(color)), None) => Some(Value::Colors([color; 2])),
            (Some(Value::Color(color)), Some(Value::Colors([a, b]))) => {
                [[a, b], [a, color], [color, b]].into_iter().max_by_key(|[a, b]| a.distance(*b)).map(Value::Colors)
            }
            _ => Some(Value::Unknown),
        };
    }
    found
}

/// One image: the colours of a gradient, or the word `image`.
pub fn image(input: &mut Parser<'_>) -> Option<Value> {
    const IMAGE: Value = Value::Keyword("image");
    url(input).map(|()| IMAGE).or_else(|| {
        attempt(input, |input| match function(input)? {
            name if name.starts_with('-') => None,
            name if name.ends_with("gradient") => {
                inside(input, |input| Some(extremes(input).filter(|it| *it != Value::Unknown).unwrap_or(IMAGE)))
            }
            name if ["image-set", "cross-fade", "paint"].contains(&name.as_str()) => {
                inside(input, |input| unknown(input).map(|_| IMAGE))
            }
            _ => None,
        })
    })
}

/// The rules for parsing a legacy colour value, by which any text at all is some colour.
pub fn legacy(text: &str) -> Option<Rgba> {
    let text = text.trim_ascii();
    if text.is_empty() || text.eq_ignore_ascii_case("transparent") {
        return None;
    }
    let exact = parse_named_color(text).ok().map(|(red, green, blue)| Rgba([red, green, blue, 255]));
    exact.or_else(|| text.strip_prefix('#').filter(|digits| digits.len() == 3).and_then(hex)).or_else(|| {
        let mut digits: Vec<u8> = text
            .strip_prefix('#')
            .unwrap_or(text)
            .chars()
            .take(128)
            .map(|c| c.to_digit(16).unwrap_or(0) as u8)
            .collect();
        digits.resize(digits.len().max(1).next_multiple_of(3), 0);
        let mut channels: Vec<&[u8]> =
            digits.chunks(digits.len() / 3).map(|it| &it[it.len().saturating_sub(8)..]).collect();
        while channels[0].len() > 2 && channels.iter().all(|it| it[0] == 0) {
            channels.iter_mut().for_each(|it| *it = &it[1..]);
        }
        let value = |index: usize| channels[index].iter().take(2).fold(0, |value, digit| value * 16 + digit);
        Some(Rgba([value(0), value(1), value(2), 255]))
    })
}
