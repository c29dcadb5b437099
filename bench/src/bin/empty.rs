//! The start of an empty Rust program, which a cold hook is measured against.

fn main() {}
