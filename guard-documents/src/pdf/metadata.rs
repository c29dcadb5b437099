//! The text of a file that is on no page: properties, XMP, bookmarks, descriptions, field values, scripts,
//! attachments.

use rustc_hash::FxHashSet;

use super::file::File;
use super::syntax::Object;
use super::value::Value;
use crate::writer::Writer;
use crate::{Error, attachment, xml};

/// Keys that lead back up, to what is drawn, or to binary data.
const SKIPPED: [&str; 27] = [
    "AP",
    "ByteRange",
    "Cert",
    "CheckSum",
    "Dest",
    "Dests",
    "DR",
    "DSS",
    "Encrypt",
    "ID",
    "IDTree",
    "Last",
    "OutputIntents",
    "P",
    "Parent",
    "ParentTree",
    "Perms",
    "Pg",
    "PieceInfo",
    "Prev",
    "Resources",
    "Thumb",
    "Group",
    "DA",
    "Limits",
    "Length",
    "Reference",
];

pub fn read(file: &File<'_>, out: &mut Writer) -> Result<(), Error> {
    let info = file.trailer("Info");
    let (mut left, mut seen) = (vec![("", file.catalog()), ("", info)], FxHashSet::default());
    while let Some((key, value)) = left.pop().filter(|_| out.check().is_ok()) {
        if file.budget.is_nearly_spent() {
            out.unread("the metadata", "there is too much of it");
            break;
        }
        match value.object {
            Object::String(bytes) if bytes.len() > 3 => out.metadata(&value.text()),
            Object::Array(_) | Object::Dict(_) | Object::Stream(_) if seen.insert(value.id()) => {
                match key {
                    "Metadata" | "XFA" | "RC" | "RV" if value.is_stream() => {
                        xml::prose_of(&value.data(), &out.budget.clone(), &mut |text| out.metadata(text));
                    }
                    "JS" | "V" if value.is_stream() => out.metadata(&value.text()),
                    _ => {}
                }
                let attached = value.get("EF").get("F").or(value.get("EF").get("UF"));
                if attached.is_stream() && seen.insert(attached.id()) {
                    let name = value.get("UF").or(value.get("F")).text();
                    attachment::announce(&name, out);
                    attachment::write(&name, &attached.get("Subtype").text(), &attached.data(), out)?;
                }
                if matches!(value.object, Object::Array(_)) {
                    left.extend(value.items().filter(|it| it.number().is_none()).map(|item| (key, item)));
                }
                for (name, object) in value.fields() {
                    let name = str::from_utf8(name).unwrap_or_default();
                    if !matches!(object, Object::Number(_) | Object::Name(_))
                        && (value.id() == info.id() || !is_skipped(name, value))
                    {
                        left.push((name, Value::new(file, object)));
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_skipped(key: &str, owner: Value<'_>) -> bool {
    // `Contents` is the drawing of a page, the bytes of a signature, or a comment, which has come out already.
    let is_text = || matches!(owner.get("Subtype").bytes(), b"Widget" | b"Link" | b"Popup" | b"FreeText");
    SKIPPED.contains(&key) || (key == "Contents" && !is_text())
}
