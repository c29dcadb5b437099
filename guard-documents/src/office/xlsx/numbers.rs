//! Number formats: whether one shows a value at all, in what colour, and roughly how.

use std::borrow::Cow;

use crate::sight::{Rgb, WHITE, named};

/// Days from the start of the year 0, counted from March, to the day that Excel calls 0.
const EPOCH: i64 = 693_899;

/// One of the parts of a format that `;` separates.
#[derive(Default, Clone)]
pub struct Section {
    /// Its codes, without quoted text and brackets.
    codes: String,
    /// The text that it adds.
    pub literal: String,
    pub color: Option<Rgb>,
}

#[derive(Clone)]
pub struct NumberFormat(Vec<Section>);

impl NumberFormat {
    pub fn built_in(id: usize) -> Self {
        Self::parse(match id {
            1 | 3 | 5 | 6 | 37 | 38 => "0",
            2 | 4 | 7 | 8 | 39 | 40 => "0.00",
            9 => "0%",
            10 => "0.00%",
            14..=17 => "yyyy",
            18..=21 | 45..=47 => "hh",
            22 => "yyyy hh",
            _ => "General",
        })
    }

    pub fn parse(format: &str) -> Self {
        let (mut sections, mut section, mut chars) = (Vec::new(), Section::default(), format.chars().take(1024));
        while let Some(c) = chars.next() {
            match c {
                ';' => sections.push(std::mem::take(&mut section)),
                '"' => section.literal.extend(chars.by_ref().take_while(|c| *c != '"')),
                '\\' | '_' | '*' => _ = chars.next(),
                '[' => {
                    let word = chars.by_ref().take_while(|c| *c != ']').collect::<String>().to_ascii_lowercase();
                    section.color =
                        named(&word).or((word.replace(' ', "") == "color2").then_some(WHITE)).or(section.color);
                }
                _ => section.codes.push(c.to_ascii_lowercase()),
            }
        }
        sections.push(section);
        Self(sections)
    }

    /// The section for a number, or for text. Text that has none is shown as it is.
    pub fn section(&self, number: Option<f64>) -> Option<&Section> {
        match number {
            None => self.0.get(3).or(self.0.last().filter(|it| {
                it.codes.contains('@') || (self.0.len() == 1 && it.color.is_some() && it.codes.contains("general"))
            })),
            Some(number) => self
                .0
                .get(if number < 0.0 { 1 } else { 2 * usize::from(number == 0.0) })
                .filter(|it| !it.codes.contains('@'))
                .or(self.0.first()),
        }
    }
}

fn date(days: i64) -> String {
    let (era, day) = ((days + EPOCH).div_euclid(146_097), (days + EPOCH).rem_euclid(146_097));
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    format!(
        "{}-{:02}-{:02}",
        era * 400 + year + i64::from(month >= 10),
        (month + 2) % 12 + 1,
        day - (153 * month + 2) / 5 + 1
    )
}

impl Section {
    /// Whether it leaves out a number, or a text. A dash that stands for zero leaves out nothing.
    pub fn conceals(&self, is_number: bool) -> bool {
        if is_number {
            self.codes.trim().is_empty() && self.literal.trim().is_empty()
        } else {
            !self.codes.contains('@') && !self.codes.contains("general")
        }
    }

    /// A date comes out as in ISO 8601, and other numbers with as many decimals as are shown.
    pub fn spell<'t>(&self, number: f64, stored: &'t str, counts_from_1904: bool) -> Cow<'t, str> {
        let (codes, has) = (self.codes.as_str(), |letters: &[char]| self.codes.contains(letters));
        if codes.contains("general") || has(&['@', 'e', '?']) || !number.is_finite() || number.abs() > 1e15 {
            // Excel keeps more digits than it shows.
            let rounded = || format!("{number:.14e}").parse::<f64>().unwrap_or(number).to_string();
            return if stored.len() > 15 && !stored.contains(['e', 'E']) { rounded().into() } else { stored.into() };
        }
        let seconds = (number * 86_400.0).round().clamp(0.0, 3e11) as i64;
        let day = || date(seconds / 86_400 + if counts_from_1904 { 1462 } else { 0 });
        let time = |seconds: i64| format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        let decimals = codes
            .split_once('.')
            .map_or(0, |(_, after)| after.chars().take_while(|c| "0#".contains(*c)).take(15).count());
        match (has(&['y', 'd']) || codes.contains("mmm"), has(&['h', 's'])) {
            (true, true) => format!("{} {}", day(), time(seconds % 86_400)),
            (true, false) => day(),
            (false, true) => time(seconds),
            _ if has(&['%']) => format!("{:.decimals$}%", number * 100.0),
            _ => format!("{number:.decimals$}"),
        }
        .into()
    }
}
