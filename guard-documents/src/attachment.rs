//! A file inside another one.

use guard_core::Format;

use crate::limits::NESTING;
use crate::sight::Seen;
use crate::writer::Writer;
use crate::{Error, Kind};

pub fn announce(name: &str, out: &mut Writer) {
    out.paragraph(&format!("[Attachment: {name}]"), Seen::Visible);
}

/// Writes a file as the document or the text that it is. One that cannot be read is named, and listed as unread.
pub fn write(name: &str, media_type: &str, bytes: &[u8], out: &mut Writer) -> Result<(), Error> {
    // A file is opened by its name, and many programs call every text `text/plain`.
    let formats = [Format::from_name(name), Format::from_media_type(media_type)];
    let format = formats.into_iter().find(|format| *format != Format::Unknown).unwrap_or_default();
    out.depth += 1;
    out.budget.within(NESTING, out.depth)?;
    let read = match Kind::of(bytes, Some(name), Some(media_type)) {
        Some(kind) => crate::read_into(bytes, kind, out),
        None => {
            let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
            Ok(text.map(|text| out.embedded(text, format)).is_some())
        }
    };
    out.depth -= 1;
    let why = match read {
        Ok(true) => None,
        Ok(false) => Some("the attachment is neither text nor a document".to_owned()),
        Err(limit @ Error::Limit { .. }) => return Err(limit),
        Err(error) => Some(error.to_string()),
    };
    if let Some(why) = why {
        out.unread(name, &why);
        out.paragraph(&format!("[Not read: {why}]"), Seen::Visible);
    }
    out.flush_notes();
    Ok(())
}
