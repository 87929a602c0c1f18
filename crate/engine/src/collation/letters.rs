//! Letters as a base and its accents, and the languages that order some of them apart.

/// A combining mark, the small letters that have it, and those letters without it. The marks are in the order in which
/// they sort. The pairs are Unicode's canonical decompositions, and a stroke counts as one more mark.
const MARKS: &[(char, &str, &str)] = &[
    ('\u{301}', "áéíóúýćĺńŕśźǘǵǻǽǿΐάέήίΰόύώѓќḉḗḯḱḿṍṓṕṹẃấắếốớứ", "aeiouyclnrszügåæøϊαεηιϋουωгкçēïkmõōpũwâăêôơư"),
    ('\u{300}', "àèìòùǜǹѐѝḕṑẁầằềồờừỳ", "aeiouünеиēōwâăêôơưy"),
    ('\u{306}', "ăĕğĭŏŭйўḝặ", "aegiouиуȩạ"),
    ('\u{302}', "âêîôûĉĝĥĵŝŵŷẑậệộ", "aeioucghjswyzạẹọ"),
    ('\u{30c}', "čďěľňřšťžǎǐǒǔǚǧǩǯǰȟ", "cdelnrstzaiouügkʒjh"),
    ('\u{30a}', "åůẘẙ", "auwy"),
    ('\u{308}', "äëïöüÿϊϋёїḧṏṻẅẍẗ", "aeiouyιυеіhõūwxt"),
    ('\u{30b}', "őű", "ou"),
    ('\u{303}', "ãñõĩũṽẫẵẽễỗỡữỹ", "anoiuvâăeêôơưy"),
    ('\u{307}', "ċėġżȧȯḃḋḟḣṁṅṗṙṡṥṧṩṫẇẋẏẛ", "cegzaobdfhmnprsśšṣtwxyſ"),
    ('\u{338}', "øđłħŧð", "odlhtd"),
    ('\u{327}', "çģķļņŗşţȩḑḩ", "cgklnrstedh"),
    ('\u{328}', "ąęįųǫ", "aeiuo"),
    ('\u{304}', "āēīōūǖǟǡǣǭȫȭȱȳḡḹṝ", "aeiouüäȧæǫöõȯygḷṛ"),
    ('\u{309}', "ảẩẳẻểỉỏổởủửỷ", "aâăeêioôơuưy"),
    ('\u{30f}', "ȁȅȉȍȑȕ", "aeioru"),
    ('\u{311}', "ȃȇȋȏȓȗ", "aeioru"),
    ('\u{31b}', "ơư", "ou"),
    ('\u{323}', "ḅḍḥḳḷṃṇṛṣṭṿẉẓạẹịọợụựỵ", "bdhklmnrstvwzaeioơuưy"),
    ('\u{324}', "ṳ", "u"),
    ('\u{325}', "ḁ", "a"),
    ('\u{326}', "șț", "st"),
    ('\u{32d}', "ḓḙḽṋṱṷ", "delntu"),
    ('\u{32e}', "ḫ", "h"),
    ('\u{330}', "ḛḭṵ", "eiu"),
    ('\u{331}', "ḇḏḵḻṉṟṯẕẖ", "bdklnrtzh"),
];

/// A base and a mark that are a letter of their own, the letter that it follows, and its rank among those that do.
pub type Tailoring = &'static [(char, char, char, u32)];

const NORDIC: Tailoring = &[('a', '\u{30a}', 'z', 1), ('a', '\u{308}', 'z', 2), ('o', '\u{308}', 'z', 3)];

/// `None` for a language whose order is not known here.
pub fn tailoring(language: &str) -> Option<Tailoring> {
    Some(match language {
        // Snowflake's own examples write `sp`, which names no language and so has the common order.
        "" | "ca" | "de" | "en" | "fr" | "ga" | "id" | "it" | "ms" | "nl" | "pt" | "sp" | "sw" => &[],
        "es" => &[('n', '\u{303}', 'n', 1)],
        "fi" | "sv" => NORDIC,
        "pl" => &[
            ('a', '\u{328}', 'a', 1),
            ('c', '\u{301}', 'c', 1),
            ('e', '\u{328}', 'e', 1),
            ('l', '\u{338}', 'l', 1),
            ('n', '\u{301}', 'n', 1),
            ('o', '\u{301}', 'o', 1),
            ('s', '\u{301}', 's', 1),
            ('z', '\u{301}', 'z', 1),
            ('z', '\u{307}', 'z', 2),
        ],
        "ro" => &[
            ('a', '\u{306}', 'a', 1),
            ('a', '\u{302}', 'a', 2),
            ('i', '\u{302}', 'i', 1),
            ('s', '\u{326}', 's', 1),
            ('t', '\u{326}', 't', 1),
        ],
        _ => return None,
    })
}

pub fn is_mark(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}')
}

/// A small letter without its last mark, and that mark.
pub fn take_mark(letter: char) -> Option<(char, char)> {
    if letter.is_ascii() {
        return None;
    }
    MARKS.iter().find_map(|(mark, with, without)| {
        with.chars().zip(without.chars()).find(|(marked, _)| *marked == letter).map(|(_, base)| (base, *mark))
    })
}

/// Where a mark sorts among the others.
pub fn mark_rank(mark: char) -> u32 {
    MARKS.iter().position(|known| known.0 == mark).map_or(mark.into(), |rank| rank as u32)
}

/// The plain characters of a small letter or a sign that differs from them only in shape.
pub fn plain_form(character: char) -> Option<[Option<char>; 2]> {
    let shifted = |from: char, to: char| char::from_u32(character as u32 - from as u32 + to as u32);
    let one = match character {
        'ß' => return Some([Some('s'), Some('s')]),
        'ﬁ' => return Some([Some('f'), Some('i')]),
        'ﬂ' => return Some([Some('f'), Some('l')]),
        'ς' => Some('σ'),
        '¹' => Some('1'),
        '²' | '³' => shifted('²', '2'),
        '₀'..='₉' => shifted('₀', '0'),
        '①'..='⑨' => shifted('①', '1'),
        '！'..='～' => shifted('！', '!'),
        '\u{a0}' | '\u{1680}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => Some(' '),
        // The digits of the scripts of India, from Devanagari to Malayalam.
        '\u{900}'..='\u{d7f}' if (0x66..=0x6f).contains(&(character as u32 & 0x7f)) => {
            char::from_digit((character as u32 & 0x7f) - 0x66, 10)
        }
        _ => return None,
    };
    Some([one, None])
}
