//! The formats that a passage can have, and how a name or a declared type picks one.

/// The syntax of a passage, which tells each layer whether it has work to do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Nothing says what this is. Format layers look at the content: HTML, else JSON, else lenient Markdown.
    #[default]
    Unknown,
    /// Plain text or source code, never parsed as markup.
    Text,
    /// An HTML document or fragment.
    Html,
    /// CommonMark with GitHub's extensions.
    Markdown,
    /// One JSON value, or several in a row.
    Json,
    /// An SVG image.
    Svg,
    /// A Jupyter notebook, which is JSON too.
    Notebook,
    /// The text of a [`Document`](crate::Document).
    Document,
    /// The links of another passage. Each part is a target, a line feed, and the text that a person sees.
    Links,
    /// The image addresses of another passage, one a part.
    Images,
}

/// Extensions that say "not markup". Any other is as good as none, since `page.php?id=1` and `report.final` say nothing.
const TEXT_EXTENSIONS: &str = "txt text log out csv tsv diff patch rst adoc tex ini cfg conf toml yaml yml lock env \
    properties rs py pyi js mjs cjs jsx ts mts cts tsx vue svelte astro c h cc cpp cxx hpp cs java kt kts scala go rb \
    erb php pl pm lua r swift m mm dart ex exs erl hs ml clj zig sh bash zsh fish ps1 bat cmd sql css scss sass less \
    xml xsl proto graphql tf gradle cmake mk nix hbs ejs j2 jinja twig liquid snap";

/// The extension of a file name or URL in lower case, which is empty if it has none.
pub fn extension(name: &str) -> String {
    let path = match name.split_once("://") {
        Some((_, rest)) => rest.split(['?', '#']).next().and_then(|it| it.split_once('/')).map_or("", |(_, path)| path),
        None => name,
    };
    let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
    file.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase())
}

impl Format {
    /// The format for a media type such as `text/html; charset=utf-8`.
    pub fn from_media_type(media_type: &str) -> Self {
        let essence = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        match essence.as_str() {
            "text/html" | "application/xhtml+xml" => Self::Html,
            "text/markdown" | "text/x-markdown" => Self::Markdown,
            "application/json" | "text/json" | "application/x-ndjson" | "application/jsonl" => Self::Json,
            "application/x-ipynb+json" => Self::Notebook,
            "image/svg+xml" => Self::Svg,
            other if other.ends_with("+json") => Self::Json,
            "application/javascript" | "application/xml" => Self::Text,
            other if other.starts_with("text/") => Self::Text,
            _ => Self::Unknown,
        }
    }

    /// The format that the extension of a file name or URL implies.
    pub fn from_name(name: &str) -> Self {
        match extension(name).as_str() {
            "html" | "htm" | "xhtml" | "shtml" => Self::Html,
            "md" | "markdown" | "mdx" | "mdc" | "mdown" | "mkd" => Self::Markdown,
            "json" | "jsonl" | "ndjson" | "jsonc" | "geojson" | "har" | "sarif" => Self::Json,
            "ipynb" => Self::Notebook,
            "svg" => Self::Svg,
            // A server runs these and sends a page.
            "php" | "pl" if name.contains("://") => Self::Unknown,
            other if TEXT_EXTENSIONS.split(' ').any(|known| known == other) => Self::Text,
            _ => Self::Unknown,
        }
    }

    /// Whether the passage is content, as opposed to a list of addresses drawn from content that is scanned anyway.
    pub fn is_content(self) -> bool {
        !matches!(self, Self::Links | Self::Images)
    }
}

#[cfg(test)]
mod tests {
    use super::Format;

    #[test]
    fn names_pick_formats() {
        assert_eq!(Format::from_name("saved/PAGE.HTM"), Format::Html);
        assert_eq!(Format::from_name("https://example.com/a.md?raw=1#top"), Format::Markdown);
        assert_eq!(Format::from_name("https://docs.rs"), Format::Unknown);
        assert_eq!(Format::from_name("index.php"), Format::Text);
        assert_eq!(Format::from_name("https://example.com/index.php"), Format::Unknown);
        assert_eq!(Format::from_name("v1.2/Makefile"), Format::Unknown);
    }

    #[test]
    fn media_types_pick_formats() {
        assert_eq!(Format::from_media_type("Text/HTML; charset=utf-8"), Format::Html);
        assert_eq!(Format::from_media_type("application/ld+json"), Format::Json);
        assert_eq!(Format::from_media_type("application/octet-stream"), Format::Unknown);
    }
}
