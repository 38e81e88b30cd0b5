//! What the name of a key, flag or variable says about its value.

use std::sync::LazyLock;

use foldhash::HashSet;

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
static SECRET_ENDINGS: Words = LazyLock::new(|| {
    set_of(
        "token secret password passwd pass pwd phrase passcode mnemonic credential cookie authorization apikey",
    )
});
static LOOKALIKES: Words = LazyLock::new(|| set_of("bypass compass overpass multipass oldpwd"));
static SECRET_WORDS: Words = LazyLock::new(|| set_of("pat pw psw psk cred bearer jwt pin"));
static MAYBE_WORDS: Words = LazyLock::new(|| {
    set_of("auth sig signature dsn salt pepper session sessionid sid seed license code hmac")
});
/// Before `key`, these say which kind it is.
static SECRET_KEYS: Words = LazyLock::new(|| {
    set_of("api access secret private license master signing encryption account admin subscription auth")
});
/// These follow a name without changing what it is, as in `TOKEN_PROD`.
static QUALIFIERS: Words =
    LazyLock::new(|| set_of("prod production dev staging test live ro rw value base64 b64 hex json old new"));
/// A name that ends in one of these tells about a credential, and holds none.
static ABOUT: Words = LazyLock::new(|| {
    set_of(
        "file path dir url uri endpoint name type mode var env header limit method port ttl timeout \
                     expiry length count provider domain host scope issuer audience prefix command cmd helper \
                     algorithm user username region enabled format store",
    )
});
static PUBLIC: Words = LazyLock::new(|| {
    set_of(
        "id uuid guid sha sha1 sha256 sha512 md5 hash digest checksum commit rev revision ref \
                      fingerprint thumbprint integrity version model address bucket etag",
    )
});
/// With one of these, a name is a switch or an amount, or its key is meant to be seen.
static NEVER: Words =
    LazyLock::new(|| set_of("no max min use skip disable enable require public publishable"));

type Words = LazyLock<HashSet<&'static str>>;

fn set_of(list: &str) -> HashSet<&str> {
    list.split_ascii_whitespace().collect()
}

/// The words of `snake_case`, `--kebab-case` or `camelCase`, in lower case and with spaces between.
fn spaced(name: &str) -> String {
    let mut spaced = String::with_capacity(name.len() * 2);
    let mut follows_lower = false;
    for c in name.chars() {
        if follows_lower && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        follows_lower = c.is_ascii_lowercase();
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| !stem.ends_with('s')).unwrap_or(word)
}

fn says_secret(word: &str) -> bool {
    let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let has_ending = SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending));
    SECRET_WORDS.contains(word) || (has_ending && !LOOKALIKES.contains(word))
}

pub fn hint(name: &str) -> Hint {
    if name.is_empty() {
        return Hint::Unknown;
    }
    let spaced = spaced(name);
    let mut words: Vec<&str> = spaced.split_ascii_whitespace().map(singular).collect();
    let is_qualifier = |word: &&str| QUALIFIERS.contains(word) || word.bytes().all(|it| it.is_ascii_digit());
    while words.last().is_some_and(is_qualifier) {
        words.pop();
    }
    let Some((&last, before)) = words.split_last() else { return Hint::Unknown };
    if last == "key" && before.iter().any(|word| ["public", "publishable"].contains(word)) {
        return Hint::Public;
    }
    if PUBLIC.contains(last) || (last == "sid" && !before.is_empty()) {
        // Some services call the credential itself an id, as in `SESSION_ID` and `SECRET_ID`.
        let is_login = last == "id" && before.last().is_some_and(|it| ["session", "secret"].contains(it));
        return if is_login { Hint::Maybe } else { Hint::Public };
    }
    if ABOUT.contains(last) {
        return Hint::Unknown;
    }
    let is_secret_key = last == "key" && before.iter().any(|word| SECRET_KEYS.contains(word));
    let is_switch = before.first().is_some_and(|word| NEVER.contains(word));
    if (says_secret(last) || is_secret_key) && !is_switch {
        let is_password = last.contains("pass") || last.contains("pw") || last == "pin";
        return if is_password { Hint::Password } else { Hint::Secret };
    }
    if words.iter().any(|word| says_secret(word) || word.ends_with("key") || MAYBE_WORDS.contains(word)) {
        return Hint::Maybe;
    }
    Hint::Unknown
}
