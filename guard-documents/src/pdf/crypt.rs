//! The standard security handler, for files that open with the empty password.

use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use aes::{Aes128, Aes256};
use md5::{Digest, Md5};
use rc4::{Rc4, StreamCipher};
use sha2::{Sha256, Sha384, Sha512};

use super::syntax::Object;
use super::value::Value;
use crate::Error;

const PADDING: &[u8; 32] = b"\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08\
                             \x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Plain,
    Rc4,
    Aes128,
    Aes256,
}

pub struct Cipher {
    key: Vec<u8>,
    strings: Method,
    streams: Method,
    pub covers_metadata: bool,
}

fn rc4(key: &[u8], mut data: Vec<u8>) -> Vec<u8> {
    if let Ok(mut cipher) = Rc4::new_from_slice(key) {
        cipher.apply_keystream(&mut data);
    }
    data
}

fn xor(block: &mut [u8; 16], other: &[u8; 16]) {
    block.iter_mut().zip(other).for_each(|(byte, other)| *byte ^= other);
}

/// AES in CBC mode. The first block is the initialisation vector.
fn aes(key: &[u8], data: &[u8]) -> Vec<u8> {
    let blocks = data.as_chunks::<16>().0;
    let mut plain = blocks.get(1..).unwrap_or_default().to_vec();
    if let Ok(cipher) = Aes128::new_from_slice(key) {
        plain.iter_mut().for_each(|block| cipher.decrypt_block(block.into()));
    } else if let Ok(cipher) = Aes256::new_from_slice(key) {
        plain.iter_mut().for_each(|block| cipher.decrypt_block(block.into()));
    }
    plain.iter_mut().zip(blocks).for_each(|(block, before)| xor(block, before));
    plain.into_flattened()
}

/// Algorithm 2.B of ISO 32000-2, for the empty user password.
fn hash(salt: &[u8], revision: i64) -> Option<Vec<u8>> {
    let mut key = Sha256::digest(salt).to_vec();
    for round in (0usize..).take_while(|_| revision > 5) {
        let (cipher, mut last) = (Aes128::new_from_slice(&key[..16]).ok()?, *key[16..].first_chunk()?);
        let mut data = key.repeat(64);
        for block in data.as_chunks_mut().0 {
            xor(block, &last);
            cipher.encrypt_block(block.into());
            last = *block;
        }
        key = match data[..16].iter().map(|byte| usize::from(*byte)).sum::<usize>() % 3 {
            0 => Sha256::digest(&data).to_vec(),
            1 => Sha384::digest(&data).to_vec(),
            _ => Sha512::digest(&data).to_vec(),
        };
        if round >= 63 && usize::from(last[15]) + 31 <= round {
            break;
        }
    }
    Some(key[..32].to_vec())
}

fn modern_key(settings: Value<'_>, revision: i64) -> Option<Vec<u8>> {
    let (user, sealed) = (settings.get("U").bytes().get(..48)?, settings.get("UE").bytes().get(..32)?);
    (hash(&user[32..40], revision)? == user[..32]).then_some(())?;
    Some(aes(&hash(&user[40..], revision)?, &[&[0; 16], sealed].concat()))
}

/// Algorithms 2, 4 and 5.
fn legacy_key(settings: Value<'_>, revision: i64, id: &[u8], covers_metadata: bool) -> Option<Vec<u8>> {
    let length = match settings.get("V").integer() {
        Some(4) => 16,
        Some(2 | 3) => (settings.get("Length").index().unwrap_or(40) / 8).clamp(5, 16),
        _ => 5,
    };
    let (owner, permissions) = (settings.get("O").bytes().get(..32)?, settings.get("P").integer()? as u32);
    let tail: &[u8] = if revision >= 4 && !covers_metadata { &[0xff; 4] } else { &[] };
    let first = Md5::digest([PADDING, owner, &permissions.to_le_bytes(), id, tail].concat());
    let key =
        (0..if revision >= 3 { 50 } else { 0 }).fold(first, |all, _| Md5::digest(&all[..length]))[..length].to_vec();
    let round = |data, round: u8| rc4(&key.iter().map(|byte| byte ^ round).collect::<Vec<_>>(), data);
    let check = match revision {
        ..3 => round(PADDING.to_vec(), 0),
        _ => (0..20).fold(Md5::digest([PADDING, id].concat()).to_vec(), round),
    };
    settings.get("U").bytes().starts_with(&check).then_some(key)
}

impl Cipher {
    pub fn new(settings: Value<'_>, id: &[u8]) -> Result<Self, Error> {
        let method = |key: &str| match settings.get("CF").get(settings.get(key).bytes()).get("CFM").bytes() {
            _ if settings.get("V").integer() < Some(4) => Method::Rc4,
            b"V2" => Method::Rc4,
            b"AESV2" => Method::Aes128,
            b"AESV3" => Method::Aes256,
            _ => Method::Plain,
        };
        let covers_metadata = settings.get("EncryptMetadata").flag() != Some(false);
        let key = match settings.get("R").integer().filter(|_| settings.get("Filter").is("Standard")) {
            Some(revision @ 5..) => modern_key(settings, revision),
            Some(revision) => legacy_key(settings, revision, id, covers_metadata),
            None => None,
        };
        Ok(Self { key: key.ok_or(Error::Locked)?, strings: method("StrF"), streams: method("StmF"), covers_metadata })
    }

    fn decrypt(&self, method: Method, data: &[u8], [number, generation]: [u32; 2]) -> Vec<u8> {
        let own_key = |salt: &[u8]| {
            let digest =
                Md5::digest([&self.key, &number.to_le_bytes()[..3], &generation.to_le_bytes()[..2], salt].concat());
            digest[..16.min(self.key.len() + 5)].to_vec()
        };
        let mut plain = match method {
            Method::Plain => return data.to_vec(),
            Method::Rc4 => return rc4(&own_key(b""), data.to_vec()),
            Method::Aes128 => aes(&own_key(b"sAlT"), data),
            Method::Aes256 => aes(&self.key, data),
        };
        let padding = plain.last().map(|byte| usize::from(*byte)).filter(|length| *length <= 16);
        plain.truncate(plain.len() - padding.unwrap_or(0));
        plain
    }

    pub fn decrypt_stream(&self, data: &[u8], id: [u32; 2]) -> Vec<u8> {
        self.decrypt(self.streams, data, id)
    }

    pub fn decrypt_strings(&self, object: &mut Object, id: [u32; 2]) {
        match object {
            Object::String(bytes) if !bytes.is_empty() => *bytes = self.decrypt(self.strings, bytes, id).into(),
            Object::Array(items) => items.iter_mut().for_each(|item| self.decrypt_strings(item, id)),
            Object::Dict(fields) => fields.iter_mut().for_each(|(_, value)| self.decrypt_strings(value, id)),
            _ => {}
        }
    }
}
