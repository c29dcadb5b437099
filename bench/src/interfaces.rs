pub fn print(_: &[crate::inputs::Folder], _: &crate::timing::Cli) -> crate::Result<()> { Ok(()) }
