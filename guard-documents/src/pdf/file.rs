//! The objects of a file, each parsed when it is first asked for.

use std::cell::{Cell, OnceCell};

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::crypt::Cipher;
use super::syntax::{Lexer, Object, Stream};
use super::value::Value;
use super::xref;
use crate::Error;
use crate::limits::Budget;

/// How many objects may be in the middle of being read, as when a stream's length is in an object stream.
const MAX_PENDING: usize = 16;

#[derive(Debug, Clone, Copy)]
pub enum Place {
    Free,
    Offset(usize),
    /// In the object stream with this number.
    Packed(u32),
}

struct Slot {
    place: Place,
    object: OnceCell<Object>,
    is_pending: Cell<bool>,
    pack: OnceCell<Box<Pack>>,
}

/// An object stream, and where each member starts.
struct Pack {
    data: Vec<u8>,
    members: FxHashMap<u32, usize>,
}

pub struct File<'a> {
    pub bytes: &'a [u8],
    pub budget: &'a Budget,
    pub cipher: Option<Cipher>,
    /// Newest first.
    pub trailers: Vec<Object>,
    slots: FxHashMap<u32, Slot>,
    pending: Cell<usize>,
}

impl<'a> File<'a> {
    /// Opens a file by its cross-reference tables, or else by searching it for objects as viewers do.
    pub fn open(bytes: &'a [u8], budget: &'a Budget) -> Result<Self, Error> {
        let empty = || Self {
            bytes,
            budget,
            cipher: None,
            trailers: Vec::new(),
            slots: FxHashMap::default(),
            pending: Cell::new(0),
        };
        let mut file = empty();
        if xref::follow(&mut file).is_some() && file.is_in_place() {
            file.unlock()?;
            if !file.catalog().get("Pages").is_null() {
                return Ok(file);
            }
        }
        budget.check()?;
        let mut file = empty();
        let packs = xref::search(&mut file);
        file.unlock()?;
        for (offset, pack) in packs {
            let members: Vec<u32> = file.pack(pack).into_iter().flat_map(|it| it.members.keys().copied()).collect();
            for member in members {
                if !matches!(file.slots.get(&member).map(|it| it.place), Some(Place::Offset(at)) if at > offset) {
                    file.slots.remove(&member);
                    file.add(member, Place::Packed(pack));
                }
            }
        }
        budget.check()?;
        if file.catalog().get("Pages").is_null() { Err(Error::Damaged("it has no page tree")) } else { Ok(file) }
    }

    /// Notes where an object is, unless that is known. `None` means that there are too many.
    pub fn add(&mut self, number: u32, place: Place) -> Option<()> {
        let slot = || Slot { place, object: OnceCell::new(), is_pending: Cell::new(false), pack: OnceCell::new() };
        self.slots.entry(number).or_insert_with(slot);
        self.budget.nodes(4).ok()
    }

    fn is_in_place(&self) -> bool {
        self.slots.iter().all(|(number, slot)| match slot.place {
            Place::Offset(at) => {
                let head = Lexer::new(self.bytes, at).rest();
                Lexer::new(&head[..head.len().min(64)], 0).index() == Some(*number as usize)
            }
            _ => true,
        })
    }

    fn unlock(&mut self) -> Result<(), Error> {
        let settings = self.trailer("Encrypt");
        if !settings.is_null() {
            self.cipher = Some(Cipher::new(settings, self.trailer("ID").at(0).bytes())?);
        }
        // What was read so far was not decrypted, or had no table to follow references by.
        self.slots.values_mut().for_each(|slot| (slot.object, slot.pack) = Default::default());
        Ok(())
    }

    pub fn trailer(&self, key: &str) -> Value<'_> {
        let mut values = self.trailers.iter().map(|trailer| Value::new(self, trailer).get(key));
        values.find(|value| !value.is_null()).unwrap_or(Value::new(self, &Object::Null))
    }

    pub fn catalog(&self) -> Value<'_> {
        self.trailer("Root")
    }

    pub fn object(&self, number: u32) -> &Object {
        let Some(slot) = self.slots.get(&number) else { return &Object::Null };
        if let Some(object) = slot.object.get() {
            return object;
        }
        if self.pending.get() >= MAX_PENDING || slot.is_pending.replace(true) {
            return &Object::Null;
        }
        self.pending.update(|count| count + 1);
        let object = match slot.place {
            Place::Free => None,
            Place::Offset(at) => self.read_at(at),
            Place::Packed(pack) => {
                self.pack(pack).and_then(|it| self.parse(&mut Lexer::new(&it.data, *it.members.get(&number)?)))
            }
        };
        self.pending.update(|count| count - 1);
        slot.is_pending.set(false);
        slot.object.get_or_init(|| object.unwrap_or_default())
    }

    /// Objects may overlap, so the bytes of each are counted.
    pub fn parse(&self, lexer: &mut Lexer<'_>) -> Option<Object> {
        self.budget.check().ok()?;
        let start = lexer.at;
        let object = lexer.object(self.budget);
        self.budget.step(2 * (lexer.at - start)).ok().and(object)
    }

    fn pack(&self, number: u32) -> Option<&Pack> {
        let slot = self.slots.get(&number)?;
        if slot.pack.get().is_none() {
            let stream = Value::new(self, self.object(number));
            let (first, count) = (stream.get("First").index()?, stream.get("N").index()?);
            self.budget.nodes(count).ok()?;
            let data = stream.data().into_owned();
            let mut lexer = Lexer::new(&data, 0);
            let member = || Some((lexer.index()? as u32, lexer.index()?.saturating_add(first)));
            let members = std::iter::from_fn(member).take(count).collect();
            _ = slot.pack.set(Box::new(Pack { data, members }));
        }
        slot.pack.get().map(|pack| &**pack)
    }

    /// The object whose `1 0 obj` is at `offset`.
    pub fn read_at(&self, offset: usize) -> Option<Object> {
        let mut lexer = Lexer::new(self.bytes, offset);
        let id = [lexer.index()? as u32, lexer.index()? as u32];
        let mut object = lexer.keyword(b"obj").then(|| self.parse(&mut lexer))??;
        self.cipher.iter().for_each(|cipher| cipher.decrypt_strings(&mut object, id));
        if !lexer.keyword(b"stream") {
            return Some(object);
        }
        let blanks = lexer.rest().iter().take(8).take_while(|byte| **byte == b' ').count();
        let line_end = [&b"\r\n"[..], b"\n", b"\r"].into_iter().find(|end| lexer.rest()[blanks..].starts_with(end));
        let start = lexer.at + line_end.map_or(0, |end| blanks + end.len());
        let rest = &self.bytes[start..];
        let ends = |length: &usize| {
            rest.get(*length..).is_some_and(|it| Lexer::new(&it[..it.len().min(32)], 0).keyword(b"endstream"))
        };
        let length = match Value::new(self, &object).get("Length").index().filter(ends) {
            Some(length) => length,
            None => {
                let length = memmem::find(rest, b"endstream").unwrap_or(rest.len());
                self.budget.step(length / 8).ok().map(|()| length)?
            }
        };
        let Object::Dict(fields) = object else { return None };
        Some(Object::Stream(Box::new(Stream { fields, data: start..start + length, id })))
    }
}
