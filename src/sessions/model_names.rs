//! The names under which gateways, clouds and resellers serve one model.

/// Endings that choose a way of running a model, at the model's own price.
const VARIANTS: [&str; 12] = [
    "-latest",
    "-thinking",
    "-1m",
    "-internal",
    "-minimal",
    "-low",
    "-medium",
    "-high",
    "-xhigh",
    ":thinking",
    ":nitro",
    ":exacto",
];

/// The spelling that names are compared in: `GLM-4.7` is `glm-4-7`.
pub fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace(['.', ' ', '_'], "-")
}

/// The plain names that `model` may be listed under, the most exact first, and the region that it names.
pub fn candidates(model: &str) -> (Vec<String>, Option<String>) {
    let mut names = vec![plain(model)];
    // `gateway/maker/model[1m]`
    let mut name = model.rsplit('/').next().unwrap_or(model);
    name = name.split('[').next().unwrap_or(name);
    names.push(plain(name));
    // `us.maker.model`
    let mut prefixes = Vec::new();
    while let Some((prefix, rest)) =
        name.split_once('.').filter(|(_, rest)| rest.starts_with(char::is_alphabetic))
    {
        prefixes.push(prefix);
        name = rest;
    }
    let region = (prefixes.len() > 1).then(|| prefixes[0].to_lowercase());
    let name = plain(name);
    let shorter = std::iter::successors(Some(name.as_str()), |name| without_ending(name));
    for name in shorter {
        names.push(name.to_owned());
        names.extend(version_last(name));
    }
    (names, region)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Takes off one of `@tag`, `-v1:0`, a date, or a variant.
fn without_ending(name: &str) -> Option<&str> {
    if let Some((rest, _)) = name.split_once('@') {
        return Some(rest);
    }
    let (rest, last) = name.rsplit_once('-')?;
    let is_revision = matches!(last, "v1" | "v2") && rest.contains(char::is_numeric)
        || last.split_once(':').is_some_and(|(_, number)| is_number(number));
    if is_revision || last.len() == 8 && is_number(last) {
        return Some(rest);
    }
    let mut pieces = name.rsplitn(4, '-');
    if [2, 2, 4].iter().all(|&length| pieces.next().is_some_and(|it| it.len() == length && is_number(it))) {
        return pieces.next();
    }
    VARIANTS.iter().find_map(|variant| name.strip_suffix(variant))
}

/// `family-4-5-size` as `family-size-4-5`.
fn version_last(name: &str) -> Option<String> {
    let (family, rest) = name.split_once('-')?;
    let (version, size) = rest.rsplit_once('-')?;
    (version.split('-').all(is_number) && !is_number(size)).then(|| format!("{family}-{size}-{version}"))
}
