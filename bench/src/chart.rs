//! The table of peers as a bar chart.

use crate::peers::{Row, TOOLS};
use crate::rounded;

const BAR: usize = 16;
const LEFT: f64 = 220.0;
const WIDTH: f64 = 440.0;

pub fn of(rows: &[Row]) -> String {
    let fastest = rows.iter().flat_map(|row| row.speeds).flatten().fold(0.0, f64::max);
    let (mut body, mut y) = (String::new(), 40);
    for row in rows {
        let name = row.name.replace('&', "&amp;").replace('<', "&lt;");
        body += &format!("<text x=\"10\" y=\"{}\" font-weight=\"bold\">{name}</text>\n", y + 11);
        for (tool, speed) in TOOLS.iter().zip(row.speeds).filter_map(|(tool, speed)| Some((tool, speed?))) {
            let (width, fill) = (WIDTH * speed / fastest, if *tool == "guard" { "#1f6feb" } else { "#afb8c1" });
            body += &format!(
                "<text x=\"{}\" y=\"{line}\" text-anchor=\"end\">{tool}</text>\
                 <rect x=\"{LEFT}\" y=\"{y}\" width=\"{width:.1}\" height=\"13\" fill=\"{fill}\"/>\
                 <text x=\"{:.1}\" y=\"{line}\">{}</text>\n",
                LEFT - 6.0,
                LEFT + width + 5.0,
                rounded(speed),
                line = y + 11,
            );
            y += BAR;
        }
        y += BAR / 2;
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"700\" height=\"{y}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
         <text x=\"10\" y=\"22\" font-size=\"14\">MB/s on one thread. More is better.</text>\n{body}</svg>\n"
    )
}
