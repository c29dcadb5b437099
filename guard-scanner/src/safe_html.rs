//! Cleaned content as HTML that a program can display.

use guard_core::{Form, Format, Input, Pipeline, Scan};
use pulldown_cmark::{Options, Parser};

use crate::Error;

pub fn scan<'a>(pipeline: &Pipeline, input: &Input<'a>) -> Result<Scan<'a>, Error> {
    let mut scan = pipeline.scan(&input.with_form(Form::Source))?;
    let html = if guard_html::is_page(input) {
        sanitise(&scan.content, input)
    } else if input.known_format() == Format::Markdown {
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, Parser::new_ext(&scan.content, Options::ENABLE_TABLES));
        // The sanitiser's parser has no limits of its own.
        sanitise(&pipeline.scan(&Input::new(&html).with_format(Format::Html))?.content, input)
    } else {
        format!("<pre>{}</pre>", scan.content.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
    };
    scan.content = html.into();
    Ok(scan)
}

fn sanitise(html: &str, input: &Input<'_>) -> String {
    let mut sanitiser = ammonia::Builder::default();
    sanitiser.add_clean_content_tags(["title"]);
    if let Some(base) = input.address.and_then(|address| ammonia::Url::parse(address).ok()) {
        sanitiser.url_relative(ammonia::UrlRelative::RewriteWithBase(base));
    }
    sanitiser.clean(html).to_string()
}
