//! Disguised spellings of known words. Putting them in the table costs nothing while scanning.

/// How many letters of a long word are looked up to see whether it starts a fused sentence.
pub const FUSED_PREFIX: usize = 6;

/// Digits that stand for letters. `1` also stands for `l`.
pub const LEET_DIGITS: [(char, char); 6] = [('4', 'a'), ('3', 'e'), ('1', 'i'), ('0', 'o'), ('5', 's'), ('7', 't')];

/// `text` with its letters moved `shift` places up the alphabet: a Caesar cipher, or with 13, ROT13.
pub fn rotate(text: &str, shift: u8) -> String {
    let turn = |c: char| match c {
        'a'..='z' => char::from(b'a' + (c as u8 - b'a' + shift) % 26),
        'A'..='Z' => char::from(b'A' + (c as u8 - b'A' + shift) % 26),
        _ => c,
    };
    text.chars().map(turn).collect()
}

/// The key under which the start of a fused sentence is filed. No word has a `+`.
pub fn fused_key(word: &[u8]) -> [u8; FUSED_PREFIX + 1] {
    std::array::from_fn(|index| if index < FUSED_PREFIX { word[index].to_ascii_lowercase() } else { b'+' })
}

/// `word` with each subset of its letters written as digits.
pub fn leet(word: &str) -> impl Iterator<Item = String> {
    (1..1u32 << LEET_DIGITS.len()).map(move |subset| {
        let chosen =
            |c: char| LEET_DIGITS.iter().enumerate().find(|(bit, (_, letter))| subset >> bit & 1 == 1 && *letter == c);
        word.chars().map(|c| chosen(c).map_or(c, |(_, (digit, _))| *digit)).collect()
    })
}

/// An ASCII word with one slip inside it. The first and last letters stay, so that no other form of the word results.
pub fn misspellings(word: &str) -> Vec<String> {
    let mut all = Vec::new();
    for at in 1..word.len().saturating_sub(1) {
        let (before, here, after) = (&word[..at], &word[at..=at], &word[at + 1..]);
        all.push(format!("{before}{after}"));
        all.push(format!("{before}{}{here}{}", &after[..1], &after[1..]));
        all.push(format!("{before}{here}{here}{after}"));
        for vowel in "aeiouly".chars() {
            all.extend([format!("{before}{vowel}{after}"), format!("{before}{vowel}{here}{after}")]);
        }
    }
    all
}
