//! What each built-in function takes and gives, so that a column that is passed to one holds what it accepts.

use lagline_engine::DataType;

use crate::facts::{Evidence, Kind, is_listed};
use crate::relation::Term;
use crate::walker::Walker;

/// A letter for the result, then one for each argument. A `*` repeats the letter before it. A date part does not count
/// as an argument. Functions that take anything and give anything are left out.
///
/// The letters are Text, Number, Integer, Positive number, Boolean, Moment, Document, Array, Variant, one of
/// [`SAMPLES`], or `.` for anything. The result `=` is the first argument again.
const SIGNATURES: &[(&str, &str)] = &[
    ("=.", "MIN MAX ANY_VALUE FIRST_VALUE LAST_VALUE LAG LEAD MODE MIN_BY MAX_BY NTH_VALUE"),
    ("=T", "UPPER LOWER TRIM LTRIM RTRIM INITCAP"),
    ("=Ns", "ABS ROUND CEIL FLOOR TRUNC TRUNCATE ZEROIFNULL NULLIFZERO"),
    (
        "NN*",
        "SUM AVG MEDIAN STDDEV STDDEV_SAMP STDDEV_POP VARIANCE VARIANCE_SAMP VARIANCE_POP VAR_SAMP VAR_POP CORR \
         COVAR_SAMP COVAR_POP SKEW KURTOSIS REGR_AVGX REGR_AVGY REGR_COUNT REGR_INTERCEPT REGR_R2 REGR_SLOPE REGR_SXX \
         REGR_SXY REGR_SYY REGR_VALX REGR_VALY SIGN DIV0 DIV0NULL RATIO_TO_REPORT APPROX_PERCENTILE PERCENTILE_CONT \
         PERCENTILE_DISC SIN COS TAN ASINH ATAN ATAN2 TANH CBRT SQUARE DEGREES RADIANS PI HAVERSINE PERCENT_RANK \
         CUME_DIST UNIFORM NORMAL ZIPF",
    ),
    ("NP", "SQRT LN COT"),
    ("NNP", "MOD"),
    ("NsP", "LOG"),
    ("NPs", "POW POWER"),
    ("Ns", "EXP SINH COSH ACOSH FACTORIAL"),
    ("Nf", "ACOS ASIN ATANH"),
    ("INfys", "WIDTH_BUCKET"),
    (
        "II*",
        "BITAND BITOR BITXOR BITNOT BIT_AND BIT_OR BIT_XOR BIT_NOT BITAND_AGG BITANDAGG BIT_AND_AGG BIT_ANDAGG \
         BITOR_AGG BITORAGG BIT_OR_AGG BIT_ORAGG BITXOR_AGG BITXORAGG BIT_XOR_AGG BIT_XORAGG RANDOM SEQ1 SEQ2 SEQ4 SEQ8",
    ),
    ("IIs", "BITSHIFTLEFT BITSHIFTRIGHT BIT_SHIFTLEFT BIT_SHIFTRIGHT GETBIT"),
    ("I", "COUNT APPROX_COUNT_DISTINCT HLL ROW_NUMBER RANK DENSE_RANK NTILE HASH CONDITIONAL_CHANGE_EVENT"),
    ("IB", "COUNT_IF CONDITIONAL_TRUE_EVENT"),
    ("BB", "BOOLOR_AGG BOOLAND_AGG BOOLXOR_AGG"),
    ("BN*", "BOOLAND BOOLOR BOOLXOR BOOLNOT"),
    (
        "IT*",
        "LENGTH LEN CHAR_LENGTH CHARACTER_LENGTH OCTET_LENGTH BIT_LENGTH RTRIMMED_LENGTH ASCII UNICODE \
         JAROWINKLER_SIMILARITY MD5_NUMBER_LOWER64 MD5_NUMBER_UPPER64",
    ),
    ("ITTs*", "CHARINDEX POSITION EDITDISTANCE REGEXP_COUNT REGEXP_INSTR"),
    ("BTT", "CONTAINS STARTSWITH ENDSWITH LIKE ILIKE REGEXP REGEXP_LIKE RLIKE"),
    ("TT*", "REPLACE REVERSE CONCAT CONCAT_WS LISTAGG MD5 MD5_HEX SHA1 SHA1_HEX SOUNDEX SOUNDEX_P123 COLLATION"),
    ("TT", "SHA2 SHA2_HEX HEX_ENCODE BASE64_ENCODE"),
    ("TTs*", "SUBSTR SUBSTRING LEFT RIGHT REPEAT"),
    ("TTsT", "LPAD RPAD"),
    ("TTTc", "TRANSLATE"),
    ("TTssT", "INSERT"),
    ("TTTs*", "SPLIT_PART STRTOK REGEXP_SUBSTR"),
    ("TTTTs*", "REGEXP_REPLACE"),
    ("TsI", "SPACE RANDSTR"),
    ("Ty", "CHR CHAR"),
    ("TuT", "UUID_STRING"),
    ("Th", "HEX_DECODE_STRING TRY_HEX_DECODE_STRING"),
    ("Te", "BASE64_DECODE_STRING TRY_BASE64_DECODE_STRING"),
    (".T", "MD5_BINARY SHA1_BINARY SHA2_BINARY"),
    (".h", "HEX_DECODE_BINARY TRY_HEX_DECODE_BINARY TO_BINARY TRY_TO_BINARY"),
    (".e", "BASE64_DECODE_BINARY TRY_BASE64_DECODE_BINARY"),
    ("Dl", "PARSE_URL"),
    ("Di", "PARSE_IP"),
    ("M", "CURRENT_TIMESTAMP CURRENT_DATE CURRENT_TIME SYSDATE SYSTIMESTAMP GETDATE LOCALTIME LOCALTIMESTAMP"),
    ("=M", "DATE_TRUNC TIME_SLICE LAST_DAY"),
    ("MMs", "ADD_MONTHS"),
    ("MMw", "NEXT_DAY PREVIOUS_DAY"),
    ("MNM", "DATEADD TIMEADD TIMESTAMPADD"),
    (
        "Mysssss",
        "DATE_FROM_PARTS DATEFROMPARTS TIMESTAMP_FROM_PARTS TIMESTAMP_NTZ_FROM_PARTS TIMESTAMP_LTZ_FROM_PARTS \
         TIMESTAMP_TZ_FROM_PARTS TIMESTAMPFROMPARTS TIMESTAMPNTZFROMPARTS TIMESTAMPLTZFROMPARTS TIMESTAMPTZFROMPARTS",
    ),
    ("Ms*", "TIME_FROM_PARTS TIMEFROMPARTS"),
    ("NMM", "DATEDIFF TIMEDIFF TIMESTAMPDIFF MONTHS_BETWEEN"),
    ("TM", "DAYNAME MONTHNAME"),
    (
        "D",
        "OBJECT_CONSTRUCT OBJECT_CONSTRUCT_KEEP_NULL ARRAY_CONSTRUCT ARRAY_CONSTRUCT_COMPACT ARRAY_AGG ARRAYAGG \
         ARRAY_UNIQUE_AGG TO_ARRAY",
    ),
    ("DTV", "OBJECT_AGG OBJECTAGG"),
    ("DTTs*", "SPLIT STRTOK_TO_ARRAY REGEXP_SUBSTR_ALL REGEXP_EXTRACT_ALL"),
    ("DDT*", "OBJECT_KEYS OBJECT_DELETE OBJECT_PICK TO_OBJECT AS_OBJECT"),
    ("DDTVB", "OBJECT_INSERT"),
    ("DA*", "ARRAY_CAT ARRAY_EXCEPT ARRAY_INTERSECTION ARRAYS_ZIP ARRAY_UNION_AGG"),
    ("DAB*", "ARRAY_COMPACT ARRAY_DISTINCT ARRAY_REVERSE ARRAY_SORT ARRAY_FLATTEN AS_ARRAY"),
    ("DAV", "ARRAY_APPEND ARRAY_PREPEND ARRAY_REMOVE"),
    ("DAs*", "ARRAY_SLICE ARRAY_REMOVE_AT"),
    ("DAsV", "ARRAY_INSERT"),
    ("DVs", "ARRAY_REPEAT"),
    ("Ds*", "ARRAY_GENERATE_RANGE"),
    (".A", "ARRAY_MIN ARRAY_MAX"),
    ("IA", "ARRAY_SIZE"),
    ("IVA", "ARRAY_POSITION"),
    ("BVA", "ARRAY_CONTAINS"),
    ("BAA", "ARRAYS_OVERLAP"),
    ("TAT", "ARRAY_TO_STRING"),
    (".DT", "GET GET_IGNORE_CASE"),
    ("=V", "STRIP_NULL_VALUE"),
    (".V", "AS_BINARY"),
    ("TV", "TYPEOF TO_JSON"),
    (
        "BV",
        "IS_ARRAY IS_BINARY IS_BOOLEAN IS_CHAR IS_DATE IS_DATE_VALUE IS_DECIMAL IS_DOUBLE IS_INTEGER IS_NULL_VALUE \
         IS_OBJECT IS_REAL IS_TIME IS_TIMESTAMP_LTZ IS_TIMESTAMP_NTZ IS_TIMESTAMP_TZ IS_VARCHAR",
    ),
];

/// Values for the arguments that not every number or text will do for.
const SAMPLES: [(u8, DataType, &str); 11] = [
    (b'c', DataType::VARCHAR, "chr(uniform(97, 122, random()))"),
    (b's', DataType::INTEGER, "uniform(2, 9, random())"),
    (b'y', DataType::INTEGER, "uniform(2020, 2026, random())"),
    (b'f', DataType::Float, "uniform(0.01, 0.99, random())"),
    (b'h', DataType::VARCHAR, "hex_encode('item ' || uniform(1, 10, random()))"),
    (b'e', DataType::VARCHAR, "base64_encode('item ' || uniform(1, 10, random()))"),
    (b'u', DataType::VARCHAR, "uuid_string()"),
    (b'l', DataType::VARCHAR, "'https://example.com/page?id=' || uniform(1, 10, random())"),
    (b'i', DataType::VARCHAR, "'10.0.0.' || uniform(1, 254, random())"),
    (b'w', DataType::VARCHAR, "dayname(dateadd(day, uniform(0, 6, random()), current_date))"),
    (b'z', DataType::VARCHAR, "decode(uniform(1, 3, random()), 1, 'UTC', 2, 'Asia/Tokyo', 'America/New_York')"),
];

impl Walker<'_> {
    pub fn by_signature(&mut self, name: &str, terms: &[Term]) -> Term {
        let Some((letters, _)) = SIGNATURES.iter().find(|(_, names)| is_listed(name, names)) else {
            return self.unknown();
        };
        let (once, repeats) = letters.strip_suffix('*').map_or((*letters, false), |once| (once, true));
        let repeated = once.bytes().last().filter(|_| repeats).into_iter().cycle();
        once.bytes().skip(1).chain(repeated).zip(terms).for_each(|(letter, term)| self.demand(letter, term));
        match (letters.as_bytes()[0], terms.first()) {
            (b'I', _) => Term { data_type: Some(DataType::INTEGER), ..self.of_kind(Kind::Number) },
            (b'=', Some(first)) => Term { literal: None, ..first.clone() },
            (letter, _) => match kind_of(letter) {
                Some(kind) => self.of_kind(kind),
                None => self.unknown(),
            },
        }
    }

    /// The value is an argument of the sort that the letter stands for.
    pub fn demand(&mut self, letter: u8, term: &Term) {
        let sample = SAMPLES.iter().find(|(known, ..)| *known == letter);
        match sample.map(|(_, data_type, _)| Kind::of(*data_type)).or(kind_of(letter)) {
            Some(Kind::Text) if sample.is_none() => self.knowledge.learn(term.slot, Kind::Text, Evidence::Faint),
            Some(kind) => self.knowledge.learn(term.slot, kind, Evidence::Use),
            None => {}
        }
        if letter == b'A' {
            self.knowledge.element(term.slot);
        }
        let facts = self.knowledge.edit(term.slot);
        facts.exact = facts.exact.or(sample.map(|it| it.1)).or((letter == b'I').then_some(DataType::INTEGER));
        facts.sample = facts.sample.or(sample.map(|it| it.2));
        facts.is_positive |= letter == b'P';
        facts.is_variant |= letter == b'V' && term.data_type.is_none();
    }
}

fn kind_of(letter: u8) -> Option<Kind> {
    Some(match letter {
        b'T' => Kind::Text,
        b'N' | b'I' | b'P' => Kind::Number,
        b'B' => Kind::Boolean,
        b'M' => Kind::Moment,
        b'D' | b'A' => Kind::Document,
        _ => return None,
    })
}
