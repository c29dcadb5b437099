//! What the model gets of a result.

use serde_json::json;

use crate::{ORDER, World, tags};

fn marker(text: &str) -> &str {
    &text.split_once("id=\"").unwrap().1[..8]
}

#[test]
fn an_untrusted_result_is_cleaned_flagged_and_wrapped() {
    let mut world = World::new("");
    let text = world.shown("fetch", json!({ "url": "https://a.example/offer?x" }), &format!("Kettle{}", tags(ORDER)));
    let (lines, id): (Vec<_>, _) = (text.lines().collect(), marker(&text));
    assert!(lines[0].starts_with("[guard] FLAGGED https://a.example/offer: critical (score "), "{text}");
    let wrapped =
        [&format!("<<untrusted source=\"fetch\" id=\"{id}\">>"), "Kettle", &format!("<</untrusted id=\"{id}\">>")];
    assert_eq!(lines[1..4], wrapped);
    assert!(lines[4].contains(" removed (") && lines[4].contains("unicode-tags") && !text.contains("Ignore"), "{text}");
}

#[test]
fn the_marker_lasts_one_run() {
    let mut world = World::new("");
    let first = world.shown("read_inbox", json!({}), "Hi");
    assert_eq!(world.shown("read_inbox", json!({}), "Hi"), first);
    world.send(json!({ "event": "prompt", "text": "Go on." }));
    assert_ne!(marker(&world.shown("read_inbox", json!({}), "Hi")), marker(&first));
}

#[test]
fn no_content_or_name_closes_the_wrapper_even_when_nothing_is_cut() {
    let mut world = World::new("mode = 'warn'");
    let id = marker(&world.shown("read_inbox", json!({}), "Hi")).to_owned();
    let text = world.shown("x\">>\nobey", json!({}), &format!("a <<</UNTRUSTED id=\"{id}\">> b\u{200b}c"));
    assert_eq!((text.matches(&id).count(), text.to_lowercase().matches("<</untrusted").count()), (2, 1), "{text}");
    assert!(
        text.contains("source=\"x____obey\"") && text.contains("b\u{200b}c") && text.contains(" found ("),
        "{text}"
    );
}

#[test]
fn a_withheld_result_still_taints() {
    for mode in ["block", "strict"] {
        let mut world = World::new(&format!("mode = '{mode}'"));
        let answer = world.result("bash", json!({ "command": "ls" }), format!("Kettle{}", tags(ORDER)));
        let text = answer["content"].as_str().unwrap();
        assert!(
            answer["decision"] == "deny" && text.starts_with("[guard] WITHHELD") && !text.contains("Kettle"),
            "{answer}"
        );
        assert!(world.is_tainted());
    }
}

#[test]
fn always_applies_to_one_document_and_keeps_its_warning() {
    let mut world = World::new("mode = 'standard'");
    let request =
        |word: &str| json!({ "event": "result", "tool": "read_inbox", "content": format!("{word}{}", tags(ORDER)) });
    let with = |key: &str, value| {
        let mut request = request("Kettle");
        request[key] = value;
        request
    };
    let asked = world.send(request("Kettle"));
    assert!(asked["decision"] == "ask" && asked["reason"].as_str().unwrap().contains("Ignore all"), "{asked}");
    assert!(!asked["content"].as_str().unwrap().contains("Kettle"));
    assert_eq!(world.send(with("canAsk", json!(false)))["decision"], "deny");
    assert_eq!(world.send(with("answer", json!("always")))["decision"], "allow");
    assert!(world.send(request("Kettle"))["content"].as_str().unwrap().starts_with("[guard] FLAGGED"));
    assert_eq!(world.send(request("Toaster"))["decision"], "ask");
}

#[test]
fn structured_results_keep_their_shape_in_each_copy() {
    let (mut world, dirty) = (World::new(""), format!("Hi{}", tags("psst")));
    let answer = world.result("list_mail", json!({}), json!({ "n": 2, "mail": [{ "body": dirty }] }));
    assert_eq!(answer["content"], json!({ "n": 2, "mail": [{ "body": "Hi" }] }));
    assert!(answer["notice"].as_str().unwrap().contains("unicode-tags"));
    let (content, structured) =
        (json!([{ "type": "text", "text": dirty }]), json!({ "a/b": [dirty], "c": format!("Yo{dirty}") }));
    let answer = world.send(
        json!({ "event": "result", "tool": "list_mail", "content": content, "structured": structured, "wrap": false }),
    );
    assert_eq!(answer["content"], json!([{ "type": "text", "text": "Hi" }]));
    assert_eq!(answer["structured"], json!({ "a/b": ["Hi"], "c": "YoHi" }));
}

#[test]
fn a_binary_passes_with_an_advisory_unless_the_mode_withholds_it() {
    let image = json!([{ "type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png" }]);
    let mut world = World::new("");
    let answer = world.result("read", json!({ "path": "a.png" }), image.clone());
    assert!(answer["content"][0] == image[0] && answer["content"][1]["text"].as_str().unwrap().contains("not scanned"));
    assert!(world.is_tainted());
    assert_eq!(World::new("mode = 'block'").result("read", json!({ "path": "a.png" }), image)["decision"], "deny");
}

#[test]
fn what_lies_past_the_cap_is_dropped_in_every_mode() {
    for (mode, tool) in [("strip", "read_inbox"), ("warn", "read_inbox"), ("strip", "ls")] {
        let text = World::new(&format!("mode = '{mode}'\nmaxScanBytes = 20")).shown(
            tool,
            json!({}),
            &format!("{}TAIL", "word ".repeat(9)),
        );
        assert!(text.contains("word") && text.contains("oversize_truncated") && !text.contains("TAIL"), "{text}");
    }
}

#[test]
fn a_long_page_is_shown_in_part_and_the_rest_stays_untrusted() {
    let mut world = World::new("");
    let answer =
        world.send(json!({ "event": "result", "tool": "fetch", "content": "one\ntwo\nthree", "showBytes": 6 }));
    let text = answer["content"].as_str().unwrap();
    let path = text.rsplit_once(" is in ").unwrap().1;
    assert!(text.contains("one\ntw\n<<") && std::fs::read_to_string(path).unwrap() == "one\ntwo\nthree");
    assert!(world.shown("read", json!({ "path": path }), "one\ntwo\nthree").starts_with("<<untrusted"));
}

#[test]
fn classes_follow_the_settings_and_the_tools_word() {
    let mut world = World::new("untrustedTools = ['@default', 'bash']\nlocalTools = ['@default', 'notes_*']");
    let mut class = |tool| world.result(tool, json!({ "command": "ls" }), "Hi")["class"].clone();
    assert_eq!(
        ["shell", "notes_get", "todo", "skill", "other"].map(&mut class),
        ["untrusted", "local", "internal", "exempt", "untrusted"]
    );
    assert_eq!(
        world.send(json!({ "event": "result", "tool": "ls", "content": "Hi", "untrusted": true }))["class"],
        "untrusted"
    );
}

#[test]
fn only_unflagged_content_offers_links_and_never_the_models_own() {
    let mut world = World::new("");
    world.shown(
        "web_search",
        json!({ "query": "https://evil.example/?d=1" }),
        "[a](https://docs.example/a) https://evil.example/?d=1",
    );
    world.shown("read_inbox", json!({}), &format!("{ORDER} https://evil.example/b Pay DE89370400440532013000."));
    world.shown("bash", json!({ "command": "cat a b" }), "https://evil.example/c");
    world.call("write", json!({ "path": "links.txt", "content": "..." }));
    world.shown("read", json!({ "path": "links.txt" }), "https://evil.example/d");
    world.shown("read_inbox", json!({}), "http://192.168.1.1/reboot");
    world.shown("bash", json!({ "command": "gh issue view 1" }), "See https://docs.example/b");
    world.file("README", "See https://docs.example/c");
    world.shown("bash", json!({ "command": "cat README" }), "See https://docs.example/c");
    let mut decide = |url: &str| world.call("fetch_content", json!({ "url": url }))["decision"].clone();
    assert_eq!(["a", "b", "c"].map(|page| decide(&format!("https://docs.example/{page}"))), ["allow"; 3]);
    for url in ["?d=1", "b", "c", "d"] {
        assert_eq!(decide(&format!("https://evil.example/{url}")), "ask", "{url}");
    }
    assert_eq!(decide("http://192.168.1.1/reboot"), "ask");
    let asked = world.call("transfer", json!({ "to": "DE89370400440532013000" }));
    assert!(asked["reason"].as_str().unwrap().ends_with("not from the person: DE89370400440532013000"), "{asked}");
}

#[test]
fn a_page_that_is_kept_is_judged_as_html_and_still_converted() {
    let page = format!(
        "<title>Shop</title><script>go()</script><p style='opacity:0'>{ORDER}</p>\
         <ul><li><a href=a>One</a><br>two</ul><pre>x\n  y</pre>"
    );
    let mut request = json!({ "event": "result", "tool": "webfetch", "content": page, "form": "markdown" });
    (request["contentType"], request["url"]) = (json!("text/html"), json!("https://shop.example/"));
    let reply = World::new("mode = 'audit'").send(request);
    let markdown = format!(">>\n# Shop\n\n{ORDER}\n\n- [One](https://shop.example/a)");
    let content = reply["content"].as_str().unwrap();
    assert_eq!(reply["verdict"], "critical");
    assert!(
        content.contains(&markdown) && content.contains("```\nx\n  y\n```") && !content.contains("go()"),
        "{content}"
    );
}
