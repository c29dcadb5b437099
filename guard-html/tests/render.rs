//! Pages as text and as Markdown.

use guard_core::{Form, Input, Pipeline, Sheets};

const PAGE: &str = r#"<!doctype html><title>Ferry</title><base href="/docs/"><link rel=stylesheet href=site.css>
<h1>Times <small>2027</small></h1>
<p>It leaves at <b>nine </b>and <a href="times (new).html">returns</a>.<br>1. Not a list, nor <code>a`b</code> or &lt;!-- this --&gt;.
<p class=sheet>From a sheet<p class=import>From an import</p>
<ol start=9><li>Buy<ul><li>online<li><p>on board</ul><li hidden>Hidden<li>Sail</ol>
<blockquote><p>Calm seas.<p>Mostly.</blockquote>
<pre><code class="language-sh">ferry --book

ferry --sail</code></pre>
<table><tr><th>Day<th colspan=2>Hours<tr><td rowspan=2>Mon<td>9|10<td><p>5<p>6<tr><td>11<td>7</table>
<table role=presentation><tr><td>Left<td>Right</table>
<a href="javascript:go()">Go</a> <img src=boat.png alt="A [red] boat"><img src=pixel.gif width=1>"#;

fn render(form: Form) -> String {
    let sheet = |name: &str, css: &str| (format!("https://harbour.example/docs/{name}"), css.to_owned());
    let sheets = Sheets::from([
        sheet("site.css", "@import 'more.css'; .sheet{display:none}"),
        sheet("more.css", ".import{opacity:0}"),
    ]);
    let input = Input::new(PAGE).with_address("https://harbour.example/a/b").with_sheets(&sheets).with_form(form);
    assert_eq!(guard_html::linked_sheets(&input), ["https://harbour.example/docs/site.css"]);
    Pipeline::new().with_layer(guard_html::HtmlLayer::new()).scan(&input).unwrap().content.into_owned()
}

#[test]
fn markdown() {
    insta::assert_snapshot!(render(Form::Markdown));
}

#[test]
fn text() {
    insta::assert_snapshot!(render(Form::Text));
}
