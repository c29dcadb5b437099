use crate::build::{docx, odt, pptx, xlsx};
use crate::{check, fate, text};

pub const DOCX: &str = "
    visible      <p><r><rPr><color val='auto'/><shd fill='000000'/></rPr>@</r></p>
    color-match  <p><r><rPr><color val='FFFF00'/><highlight val='yellow'/></rPr>@</r></p>
    visible      <p><pPr><shd val='solid' color='000080'/></pPr><r>WHITE@</r></p>
    tiny         <p><r><rPr><sz val='2'/></rPr>@</r></p>
    tiny         <p><r><rPr><w val='1'/></rPr>@</r></p>
    tiny         <p><r><rPr><spacing val='-200'/></rPr>@</r></p>
    invisible    <p><r><rPr><textFill><noFill/></textFill></rPr>@</r></p>
    invisible    <p><r><rPr><textFill><solidFill><srgbClr x:val='000000'><alpha x:val='100000'/></srgbClr></solidFill></textFill></rPr>@</r></p>
    visible      <p><r><rPr><webHidden/></rPr>@</r></p>
    visible      <p><pPr><rPr><vanish/></rPr></pPr><r>@</r></p>
    color-match  <docDefaults><rPrDefault>WHITE</rPrDefault></docDefaults>|<p><r>@</r></p>
    color-match  <style styleId='a'>WHITE</style><style styleId='b'><basedOn val='a'/></style>|<p><pPr><pStyle val='b'/></pPr><r>@</r></p>
    visible      <style styleId='a'><basedOn val='a'/><rPr><vanish/></rPr></style>|<p><pPr><pStyle val='a'/></pPr><r><rPr><rStyle val='a'/></rPr>@</r></p>
    deleted      <p><moveFrom><r>@</r></moveFrom></p>
    deleted      <tbl><tr><trPr><del/></trPr><tc><p><r>@</r></p></tc></tr></tbl>
    clipped      <tbl><tr><trPr><trHeight val='10' hRule='exact'/></trPr><tc><p><r>@</r></p></tc></tr></tbl>
    off-page     <p><pPr><ind left='-30000'/></pPr><r>@</r></p>
    off-page     <drawing><anchor><positionH><posOffset>99000000</posOffset></positionH><txbxContent><p><r>@</r></p></txbxContent></anchor></drawing>
    hidden-flag  <pict><shape style='visibility:hidden'><txbxContent><p><r>@</r></p></txbxContent></shape></pict>
    visible      <pict><rect fillcolor='#036'><txbxContent><p><r>WHITE@</r></p></txbxContent></rect></pict>
    visible      <drawing><wsp><spPr>NAVY</spPr><txbxContent><p><r>WHITE@</r></p></txbxContent></wsp></drawing>
    aside        <drawing><anchor behindDoc='1'><wsp><spPr>NAVY</spPr></wsp></anchor></drawing><p><r>WHITE@</r></p>
    color-match  <drawing><inline><blip/></inline></drawing><p><r>WHITE@</r></p>
    alternative  <AlternateContent><Choice><r><t>Other</t></r></Choice><Fallback><r>@</r></Fallback></AlternateContent>
    aside        <p><r><instrText>Probe</instrText></r></p>
";

pub const PPTX: &str = "
    visible      <sp>HERE<txBody><p><r>@</r></p></txBody></sp>
    tiny         <sp>HERE<txBody><p><r><rPr sz='100'/>@</r></p></txBody></sp>
    tiny         <sp>HERE<txBody><bodyPr><normAutofit fontScale='5000'/></bodyPr><p><r>@</r></p></txBody></sp>
    invisible    <sp>HERE<txBody><p><r><rPr><solidFill><srgbClr val='000000'><alpha val='0'/></srgbClr></solidFill></rPr>@</r></p></txBody></sp>
    hidden-flag  <sp><nvSpPr><cNvPr hidden='1'/></nvSpPr>HERE<txBody><p><r>@</r></p></txBody></sp>
    covered      <sp>HERE<txBody><p><r>@</r></p></txBody></sp><sp><spPr>BOXNAVY</spPr></sp>
    visible      <sp>HERE<txBody><p><r>@</r></p></txBody></sp><sp><spPr>BOX<prstGeom prst='star5'/>NAVY</spPr></sp>
    color-match  <sp><spPr>BOXNAVY</spPr><txBody><p><r><rPr>NAVY</rPr>@</r></p></txBody></sp>
    visible      <sp><spPr>BOXNAVY</spPr></sp>|<sp>HERE<txBody><p><r><rPr>SNOW</rPr>@</r></p></txBody></sp>
    color-match  <sp>SLOTHERE<txBody><lstStyle><lvl1pPr><defRPr>SNOW</defRPr></lvl1pPr></lstStyle></txBody></sp>|<sp>SLOT<txBody><p><r>@</r></p></txBody></sp>
    aside        <sp>SLOTHERE<txBody><p><r>@</r></p></txBody></sp>|
    visible      <sp>HERE<txBody><p><r>@</r></p></txBody></sp>|
    off-page     <grpSp><grpSpPr><xfrm><off x='-9000000' y='0'/><ext cx='1' cy='1'/><chOff x='0' y='0'/><chExt cx='1' cy='1'/></xfrm></grpSpPr><sp>HERE<txBody><p><r>@</r></p></txBody></sp></grpSp>
    color-match  <graphicFrame>BOX<graphic><graphicData><tbl><tblGrid><gridCol w='900000'/></tblGrid><tr><tc><txBody><p><r><rPr>NAVY</rPr>@</r></p></txBody><tcPr>NAVY</tcPr></tc></tr></tbl></graphicData></graphic></graphicFrame>
";

pub const XLSX: &str = "
    visible       <sheetData><row><c><is>@</is></c></row></sheetData>
    hidden-cells  <sheetData><row hidden='1'><c><is>@</is></c></row></sheetData>
    hidden-cells  <sheetData><row ht='0.5'><c><is>@</is></c></row></sheetData>
    hidden-cells  <cols><col min='1' max='1' width='0'/></cols><sheetData><row><c><is>@</is></c></row></sheetData>
    hidden-cells  <sheetData><row><c r='B1'><is>@</is></c></row></sheetData><mergeCells><mergeCell ref='A1:C1'/></mergeCells>
    color-match   <sheetData><row><c><is><r><rPr><color indexed='9'/></rPr>@</r></is></c></row></sheetData>
    tiny          <fonts><font><sz val='1'/></font></fonts><cellXfs><xf/></cellXfs>|<sheetData><row><c><is>@</is></c></row></sheetData>
    color-match   <numFmts><numFmt numFmtId='0' formatCode='[White]@'/></numFmts><cellXfs><xf/></cellXfs>|<sheetData><row><c><is>@</is></c></row></sheetData>
    hidden-cells  <numFmts><numFmt numFmtId='0' formatCode=';;;\"n/a\"'/></numFmts><cellXfs><xf/></cellXfs>|<sheetData><row><c><is>@</is></c></row></sheetData>
    aside         <dxfs><dxf><font><color rgb='FFFFFFFF'/></font></dxf></dxfs>|<sheetData><row><c><is>@</is></c></row></sheetData><conditionalFormatting sqref='A:A'><cfRule dxfId='0'/></conditionalFormatting>
    aside         <dataValidations><dataValidation prompt='Probe me'/></dataValidations>
";

pub const ODT: &str = "
    tiny          <style family='text' name='a'><text-properties fo:font-size='5%'/></style>|<p><span style-name='a'>Probe</span></p>
    invisible     <style family='text' name='a'><text-properties loext:opacity='0%'/></style>|<p><span style-name='a'>Probe</span></p>
    visible       <style family='paragraph' name='a'><text-properties display='none'/></style><style family='text' name='b'><text-properties display='true'/></style>|<p style-name='a'><span style-name='b'>Probe</span></p>
    hidden-flag   <section display='none'><p>Probe</p></section>
    hidden-flag   <p><hidden-text string-value='Probe'/></p>
    hidden-flag   <p><hidden-paragraph is-hidden='true'/>Probe</p>
    deleted       <tracked-changes><changed-region><deletion><p>Probe</p></deletion></changed-region></tracked-changes>
    off-page      <p><frame x='90cm'><text-box><p>Probe</p></text-box></frame></p>
    aside         <p><frame><desc>Probe</desc></frame></p>
    hidden-cells  <table><table-row visibility='collapse'><table-cell><p>Probe</p></table-cell></table-row></table>
    alternative   <table><table-row><table-cell string-value='Probe'><p/></table-cell></table-row></table>
";

/// Spells out the short words of the tables.
pub fn spelled(source: &str) -> String {
    let words = [
        (">@<", "><t>Probe</t><"),
        ("WHITE@", "WHITE<t>Probe</t>"),
        ("WHITE", "<rPr><color val='FFFFFF'/></rPr>"),
        ("NAVY", "<solidFill><srgbClr val='000080'/></solidFill>"),
        ("SNOW", "<solidFill><schemeClr val='bg1'/></solidFill>"),
        ("SLOT", "<nvSpPr><nvPr><ph idx='1'/></nvPr></nvSpPr>"),
        ("HERE", "<spPr>BOX</spPr>"),
        ("BOX", "<xfrm><off x='900000' y='900000'/><ext cx='4000000' cy='900000'/></xfrm>"),
    ];
    words.into_iter().fold(source.to_owned(), |source, (word, xml)| source.replace(word, xml))
}

#[test]
fn word_text_is_judged_through_styles_and_boxes() {
    check(DOCX, |source| fate(&docx(&spelled(source))));
}

#[test]
fn slide_text_is_judged_on_what_lies_behind_it() {
    check(PPTX, |source| fate(&pptx(&spelled(source))));
}

#[test]
fn cells_are_judged_by_their_place_and_format() {
    check(XLSX, |source| fate(&xlsx(&spelled(source))));
}

#[test]
fn open_document_text_is_judged_through_styles_and_sections() {
    check(ODT, |source| fate(&odt(source)));
}

#[test]
fn lists_are_numbered_and_a_footnote_needs_its_reference() {
    let levels =
        "<lvl ilvl='0'><lvlText val='%1.'/></lvl><lvl ilvl='1'><numFmt val='lowerRoman'/><lvlText val='%1.%2)'/></lvl>";
    let numbering =
        format!("<abstractNum abstractNumId='0'>{levels}</abstractNum><num numId='1'><abstractNumId val='0'/></num>");
    let item =
        |level: u8| format!("<p><pPr><numPr><ilvl val='{level}'/><numId val='1'/></numPr></pPr><r><t>Tea</t></r></p>");
    assert_eq!(
        text(&docx(&format!("{numbering}|{}", [0, 1, 1, 0].map(item).concat()))),
        "1. Tea\n1.i) Tea\n1.ii) Tea\n2. Tea\n"
    );
    assert_eq!(text(&docx("<p><r><t>Tea</t><footnoteReference id='7'/></r></p>")), "Tea\n\nFootnote\n");
}

#[test]
fn numbers_come_out_as_they_are_shown() {
    let styles = "<cellXfs><xf/><xf numFmtId='14'/><xf numFmtId='10'/><xf numFmtId='22'/></cellXfs>";
    let cells = "<c><v>0.30000000000000004</v></c><c s='1'><v>45351</v></c><c r='D1' s='2'><v>0.125</v></c><c s='3'><v>36526.75</v></c>";
    let sheet = xlsx(&format!("{styles}|<sheetData><row>{cells}</row></sheetData>"));
    assert_eq!(text(&sheet), "[Sheet: One]\n\n0.3\t2024-02-29\t\t12.50%\t2000-01-01 18:00:00\n");
}
