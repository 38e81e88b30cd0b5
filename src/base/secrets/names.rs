//! What the name of a key, flag or variable says about its value.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hint {
    /// Any value is a credential, since a person chose it.
    Password,
    /// Nearly any value is one, as under `API_TOKEN`.
    Secret,
    /// A value that looks made up by a machine is one. `PROJECT_KEY` may hold either kind.
    Maybe,
    Unknown,
    /// Even a random value is none, as under `CLIENT_ID`.
    Public,
}

/// These count at the end of a word too, as in `PGPASSWORD`.
const SECRET_ENDINGS: &str =
    "token secret password passwd pass pwd phrase passcode mnemonic credential cookie authorization apikey";
const LOOKALIKES: &str = "bypass compass overpass multipass oldpwd";
const SECRET_WORDS: &str = "pat pw psw psk cred bearer jwt pin";
const MAYBE_WORDS: &str = "auth sig signature dsn salt pepper session sessionid sid seed license code hmac";
/// Before `key`, these say which kind it is.
const SECRET_KEYS: &str =
    "api access secret private license master signing encryption account admin subscription auth";
/// These follow a name without changing what it is, as in `TOKEN_PROD`.
const QUALIFIERS: &str = "prod production dev staging test live ro rw value base64 b64 hex json old new";
/// A name that ends in one of these tells about a credential, and holds none.
const ABOUT: &str = "file path dir url uri endpoint name type mode var env header limit method port ttl timeout \
                     expiry length count provider domain host scope issuer audience prefix command cmd helper \
                     algorithm user username region enabled format store";
const PUBLIC: &str = "id uuid guid sha sha1 sha256 sha512 md5 hash digest checksum commit rev revision ref \
                      fingerprint thumbprint integrity version model address bucket etag";
/// With one of these, a name is a switch or an amount, or its key is meant to be seen.
const NEVER: &str = "no max min use skip disable enable require public publishable";

fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}

/// The words of `snake_case`, `--kebab-case` or `camelCase`, in lower case and in the singular.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for c in name.chars() {
        if follows_lower && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        follows_lower = c.is_ascii_lowercase();
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    let singular = |word: &str| match word.strip_suffix('s') {
        Some(stem) if !stem.ends_with('s') => stem.to_owned(),
        _ => word.to_owned(),
    };
    spaced.split_whitespace().map(singular).collect()
}

fn says_secret(word: &str) -> bool {
    let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let has_ending = SECRET_ENDINGS.split(' ').any(|ending| word.ends_with(ending));
    is_in(SECRET_WORDS, word) || (has_ending && !is_in(LOOKALIKES, word))
}

pub fn hint(name: &str) -> Hint {
    let mut words = words(name);
    let is_qualifier = |word: &String| is_in(QUALIFIERS, word) || word.bytes().all(|it| it.is_ascii_digit());
    while words.last().is_some_and(is_qualifier) {
        words.pop();
    }
    let Some((last, before)) = words.split_last() else { return Hint::Unknown };
    if last == "key" && before.iter().any(|word| word == "public" || word == "publishable") {
        return Hint::Public;
    }
    if is_in(PUBLIC, last) || (last == "sid" && !before.is_empty()) {
        // Some services call the credential itself an id, as in `SESSION_ID` and `SECRET_ID`.
        let is_login = last == "id" && before.last().is_some_and(|it| it == "session" || it == "secret");
        return if is_login { Hint::Maybe } else { Hint::Public };
    }
    if is_in(ABOUT, last) {
        return Hint::Unknown;
    }
    let is_secret_key = last == "key" && before.iter().any(|word| is_in(SECRET_KEYS, word));
    let is_switch = before.first().is_some_and(|word| is_in(NEVER, word));
    if (says_secret(last) || is_secret_key) && !is_switch {
        let is_password = last.contains("pass") || last.contains("pw") || last == "pin";
        return if is_password { Hint::Password } else { Hint::Secret };
    }
    if words.iter().any(|word| says_secret(word) || word.ends_with("key") || is_in(MAYBE_WORDS, word)) {
        return Hint::Maybe;
    }
    Hint::Unknown
}
