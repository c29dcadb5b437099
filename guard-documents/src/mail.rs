//! Mail: the headers and the body that a mail program shows, then each attachment in turn.

use guard_core::Format;
use mail_parser::{Addr, HeaderName, HeaderValue, Message, MessageParser, MessagePart, MimeHeaders, PartType};

use crate::limits::{MAIL_PARTS, NESTING};
use crate::rules::ALTERNATIVE;
use crate::said::Said;
use crate::sight::Seen;
use crate::writer::{Break, Writer};
use crate::{Error, attachment};

const SHOWN_HEADERS: [HeaderName<'_>; 7] = {
    use HeaderName::*;
    [From, To, Cc, Bcc, ReplyTo, Date, Subject]
};

pub fn read(bytes: &[u8], out: &mut Writer) -> Result<(), Error> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // Old Macs end a line with CR alone.
    let mended: Option<Vec<u8>> =
        (!bytes.contains(&b'\n')).then(|| bytes.iter().map(|it| if *it == b'\r' { b'\n' } else { *it }).collect());
    let bytes = mended.as_deref().unwrap_or(bytes);
    // The parser has no limit of its own on nesting, and each level takes one of these headers.
    let is_header = |colon: &usize| bytes[..*colon].trim_ascii_end().last_chunk().is_some_and(is_content_type);
    out.budget.within(MAIL_PARTS, memchr::memchr_iter(b':', bytes).filter(is_header).count())?;
    let message = MessageParser::default().parse(bytes).filter(|it| it.headers().iter().any(|it| !it.name.is_other()));
    write_message(&message.ok_or(Error::Damaged("it has no mail headers"))?, out)
}

fn is_content_type(name: &[u8; 12]) -> bool {
    name.eq_ignore_ascii_case(b"content-type")
}

fn write_message(message: &Message<'_>, out: &mut Writer) -> Result<(), Error> {
    out.budget.within(MAIL_PARTS, message.parts.len())?;
    let boundary = message.content_type().and_then(|it| it.attribute("boundary"));
    if boundary.is_some_and(|it| memchr::memmem::rfind(&message.raw_message, format!("--{it}--").as_bytes()).is_none())
    {
        out.unread("the end of the mail", "the mail is truncated");
    }
    out.gap(Break::Paragraph);
    for header in SHOWN_HEADERS.iter().flat_map(|name| message.headers().iter().filter(move |it| it.name == *name)) {
        let value = text_of(&header.value);
        if !value.is_empty() {
            out.text(&format!("{}: {value}", header.name.as_str()), Seen::Visible);
            out.gap(Break::Line);
        }
    }
    for header in message.parts.iter().flat_map(|part| &part.headers).filter(|it| !SHOWN_HEADERS.contains(&it.name)) {
        out.metadata(&text_of(&header.value));
    }
    write_part(message, 0, out)
}

fn text_of(value: &HeaderValue<'_>) -> String {
    let mailbox = |it: &Addr<'_>| match (it.name(), it.address()) {
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().to_owned(),
    };
    match value {
        HeaderValue::Address(address) => address.iter().map(mailbox).collect::<Vec<_>>().join(", "),
        HeaderValue::Text(text) => text.to_string(),
        HeaderValue::TextList(texts) => texts.join(", "),
        HeaderValue::DateTime(time) => time.to_rfc822(),
        _ => String::new(),
    }
}

fn write_part(message: &Message<'_>, id: u32, out: &mut Writer) -> Result<(), Error> {
    let Some(part) = message.part(id) else { return Ok(()) };
    out.depth += 1;
    out.budget.within(NESTING, out.depth)?;
    let is_attached =
        part.attachment_name().is_some() || part.content_disposition().is_some_and(|it| it.is_attachment());
    match &part.body {
        PartType::Multipart(ids) if media_type(part) == "multipart/alternative" => write_choice(message, ids, out)?,
        PartType::Multipart(ids) => ids.iter().try_for_each(|id| write_part(message, *id, out))?,
        PartType::Html(html) if !is_attached => out.embedded(html, Format::Html),
        PartType::Text(text) if !is_attached => out.paragraph(&text.replace("\r\n", "\n"), Seen::Visible),
        _ => write_attachment(part, out)?,
    }
    out.depth -= 1;
    out.check()
}

fn media_type(part: &MessagePart<'_>) -> String {
    let declared = part.content_type().map(|it| format!("{}/{}", it.ctype(), it.subtype().unwrap_or_default()));
    declared.unwrap_or_default().to_ascii_lowercase()
}

/// The parts at and below `ids` that are no containers.
fn leaves<'a>(message: &'a Message<'a>, ids: &[u32]) -> Vec<&'a MessagePart<'a>> {
    let (mut left, mut found): (Vec<u32>, _) = (ids.iter().rev().copied().collect(), Vec::new());
    while let Some(part) = left.pop().and_then(|id| message.part(id)) {
        match &part.body {
            PartType::Multipart(ids) => left.extend(ids.iter().rev()),
            _ => found.push(part),
        }
    }
    found
}

/// A mail program shows the last alternative that has HTML, else the first.
fn write_choice(message: &Message<'_>, ids: &[u32], out: &mut Writer) -> Result<(), Error> {
    let has_html = |id: &&u32| leaves(message, &[**id]).iter().any(|part| part.is_text_html());
    let Some(&shown) = ids.iter().rfind(has_html).or(ids.first()) else { return Ok(()) };
    write_part(message, shown, out)?;
    let mut said = Said::default();
    for part in leaves(message, &[shown]) {
        match &part.body {
            PartType::Html(html) => said.add_markup(html),
            PartType::Text(text) => said.add(text),
            _ => {}
        }
    }
    let others: Vec<u32> = ids.iter().copied().filter(|id| *id != shown).collect();
    for part in leaves(message, &others) {
        match &part.body {
            // An invitation is shown beside the text, not in its place.
            PartType::Text(text) if media_type(part) != "text/calendar" => out.alternative(text, &said),
            PartType::Html(html) => out.paragraph(html, Seen::Hidden(ALTERNATIVE)),
            _ => write_attachment(part, out)?,
        }
    }
    Ok(())
}

fn write_attachment(part: &MessagePart<'_>, out: &mut Writer) -> Result<(), Error> {
    let name = part.attachment_name().unwrap_or("unnamed");
    attachment::announce(name, out);
    match &part.body {
        PartType::Message(inner) => write_message(inner, out),
        PartType::Html(html) => attachment::write("", "text/html", html.as_bytes(), out),
        _ => attachment::write(name, &media_type(part), part.contents(), out),
    }
}
