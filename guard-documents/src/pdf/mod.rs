pub fn read(_: &[u8], _: &mut crate::writer::Writer) -> Result<(), crate::Error> {
    Err(crate::Error::MissingFeature)
}
