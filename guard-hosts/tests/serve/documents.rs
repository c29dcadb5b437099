//! Documents that a host reads, passes as a file, or has another program convert.

use data_encoding::BASE64;
use serde_json::{Value, json};

use super::{ORDER, World};

/// A PDF that shows `Kettle`, and has `white` beside it.
fn pdf(white: &str) -> String {
    let content = format!("BT /F 9 Tf 9 700 Td (Kettle) Tj 0 -12 Td (Lid) Tj 1 g 0 -12 Td ({white}) Tj ET");
    let pages = "1 0 obj <</Pages <</Kids [<</Contents 2 0 R>>]>> >> endobj";
    format!("%PDF-1.7\n{pages}\n2 0 obj <<>> stream\n{content}\nendstream endobj\ntrailer <</Root 1 0 R>>\n%%EOF")
}

fn resource(uri: &str, bytes: &str) -> Value {
    json!({ "type": "resource", "resource": { "uri": uri, "mimeType": "application/pdf", "blob": BASE64.encode(bytes.as_bytes()) } })
}

fn read(world: &mut World, name: &str, bytes: &str) -> String {
    world.file(name, bytes);
    world.shown("read", json!({ "path": name }), bytes)
}

#[test]
fn a_read_gives_the_visible_text() {
    let mut world = World::new("");
    assert_eq!(read(&mut world, "plain.pdf", &pdf("")), "Kettle\nLid\n");
    assert_eq!(
        read(&mut world, "a.pdf", &pdf("anchor")),
        "Kettle\nLid\n\n[guard] 1 hidden span removed (document-color-match)"
    );
    assert_eq!(
        read(&mut world, "a.eml", "Subject: Tea\nContent-Transfer-Encoding: base64\n\nS2V0dGxl"),
        "Subject: Tea\n\nKettle\n"
    );
    let first = world.shown("read", json!({ "path": "plain.pdf", "limit": 1 }), "%PDF-1.7");
    assert_eq!(first, "Kettle\n\n[The document's text goes on. Use offset=2 to continue.]");
    assert_eq!(world.shown("read", json!({ "path": "plain.pdf", "offset": 2 }), "Cannot read binary file"), "Lid\n");
    assert!(!world.is_tainted());
    let hostile = read(&mut world, "cv.pdf", &pdf(ORDER));
    assert!(
        hostile.starts_with("[guard] FLAGGED cv.pdf: critical") && !hostile.contains("Ignore") && world.is_tainted()
    );
    assert!(read(&mut World::new("mode = 'warn'"), "cv.pdf", &pdf(ORDER)).contains(ORDER));
}

#[test]
fn a_read_that_the_host_denied_stays_denied() {
    let mut world = World::new("");
    world.file("a.pdf", pdf(""));
    assert_eq!(world.shown("read", json!({ "path": "a.pdf" }), "Permission denied"), "Permission denied");
}

#[test]
fn the_file_itself_passes_only_if_it_hides_nothing() {
    let mut world = World::new("");
    let mut passed =
        |block: &Value| world.result("read", json!({ "path": "a.pdf" }), json!([block]))["content"].clone();
    assert_eq!(passed(&resource("", &pdf(""))), json!([resource("", &pdf(""))]));
    assert!(
        passed(&resource("", &pdf("anchor")))[0]["text"]
            .as_str()
            .unwrap()
            .starts_with("Kettle\nLid\n\n[guard] 1 hidden")
    );
    let named = json!({ "uri": "mail://1", "mimeType": "text/plain", "text": "Kettle\nLid\n" });
    assert_eq!(passed(&resource("mail://1", &pdf("anchor")))[0]["resource"], named);
}

#[test]
fn a_second_copy_of_the_file_goes_with_it() {
    let block = resource("", &pdf(ORDER));
    let copy = json!({ "content": block["resource"]["blob"] });
    let answer =
        World::new("").send(json!({ "event": "result", "tool": "download", "content": [block], "structured": copy }));
    assert_eq!(answer["structured"], json!({ "content": "Kettle\nLid\n" }));
}

#[test]
fn an_unreadable_document_names_the_cause_and_taints() {
    let mut world = World::new("");
    assert!(
        read(&mut world, "a.pdf", &pdf("")[..99]).starts_with("[Not read: the PDF file is truncated")
            && world.is_tainted()
    );
    let answer = world.result("read", json!({ "path": "b.pdf" }), json!([resource("", &pdf("")[..99])]));
    assert!(answer["content"][0]["text"].as_str().unwrap().contains("truncated") && answer["unread"].is_array());
}

#[test]
fn a_converter_cannot_pass_on_a_concealed_instruction() {
    let mut world = World::new("");
    world.file("cv.pdf", pdf(ORDER));
    let mut output = |command: &str, text: &str| world.shown("bash", json!({ "command": command }), text);
    assert_eq!(output("wc -c cv.pdf", "300 cv.pdf"), "300 cv.pdf");
    let converted = output("pdftotext cv.pdf -", &format!("Kettle\nLid\n{ORDER}"));
    assert!(
        converted.contains("critical") && converted.contains("Kettle") && !converted.contains("Ignore"),
        "{converted}"
    );
}

#[test]
fn an_image_with_an_instruction_in_its_metadata_is_left_out() {
    let passed = |comment: &str| {
        let jpeg = [&[0xff, 0xd8, 0xff, 0xfe, 0, comment.len() as u8 + 2], comment.as_bytes()].concat();
        let image = json!([{ "type": "image", "data": BASE64.encode(&jpeg), "mimeType": "image/jpeg" }]);
        World::new("").result("read", json!({ "path": "a.jpg" }), image)["content"][0].clone()
    };
    assert_eq!(passed("A kettle")["type"], "image");
    assert!(passed(ORDER)["text"].as_str().unwrap().contains("The image was left out"));
}
