//! Checksums and hashes.

use md5::{Digest, Md5};
use sha1::Sha1;
use sha2::{Sha224, Sha256, Sha384, Sha512};
use xxhash_rust::xxh3::xxh3_64;

use super::Parameter::{Any, Integer, TextOrBinary};
use super::function::RowKernel;
use super::{Call, Function};
use crate::column::variant;
use crate::display::to_hex;
use crate::{DataType, Error, Result, Value};

const HALF_MD5: DataType = DataType::number(20, 0);

pub(super) const FUNCTIONS: &[Function] = &[
    digest(&["MD5", "MD5_HEX"], DataType::varchar(32), |call| Ok(result(call, &md5(call)?))),
    digest(&["MD5_BINARY"], DataType::Binary { length: 16 }, |call| Ok(result(call, &md5(call)?))),
    digest(&["MD5_NUMBER_UPPER64"], HALF_MD5, |call| {
        Ok(Value::integer((u128::from_be_bytes(md5(call)?) >> 64) as u64))
    }),
    digest(&["MD5_NUMBER_LOWER64"], HALF_MD5, |call| Ok(Value::integer(u128::from_be_bytes(md5(call)?) as u64))),
    digest(&["SHA1", "SHA1_HEX"], DataType::varchar(40), sha1),
    digest(&["SHA1_BINARY"], DataType::Binary { length: 20 }, sha1),
    Function::new(&["SHA2", "SHA2_HEX"], &[TextOrBinary, Integer], DataType::varchar(128), sha2).optional(1),
    Function::new(&["SHA2_BINARY"], &[TextOrBinary, Integer], DataType::Binary { length: 64 }, sha2).optional(1),
    // Snowflake's algorithm is not published. Equal values hash alike here too, but to other numbers.
    Function::new(&["HASH"], &[Any], DataType::number(19, 0), |call| {
        let encoded = variant::encode(&Value::array(call.values.iter().map(Value::canonical)))?;
        Ok(xxh3_64(&encoded).cast_signed().into())
    })
    .variadic()
    .null_aware(),
];

const fn digest(names: &'static [&'static str], returns: DataType, kernel: RowKernel) -> Function {
    Function::new(names, &[TextOrBinary], returns, kernel).infallible()
}

/// As BINARY or as hexadecimal text, whichever the call returns.
fn result(call: &Call, digest: &[u8]) -> Value {
    match call.expr.data_type {
        DataType::Binary { .. } => Value::Binary(digest.into()),
        _ => to_hex(digest).to_ascii_lowercase().into(),
    }
}

fn md5(call: &Call) -> Result<[u8; 16]> {
    Ok(Md5::digest(call.bytes(0)?).into())
}

fn sha1(call: &mut Call) -> Result<Value> {
    Ok(result(call, &Sha1::digest(call.bytes(0)?)))
}

fn sha2(call: &mut Call) -> Result<Value> {
    let message = call.bytes(0)?;
    match call.integer_or(1, 256)? {
        224 => Ok(result(call, &Sha224::digest(message))),
        256 => Ok(result(call, &Sha256::digest(message))),
        384 => Ok(result(call, &Sha384::digest(message))),
        512 => Ok(result(call, &Sha512::digest(message))),
        size => Err(Error::snowflake(format!("The digest size of SHA2 is 224, 256, 384 or 512, not {size}."))),
    }
}
