//! Compares recorded working folders, which may come from any system, without asking the disk.

use std::path::Path;

use crate::base::machine::Machine;

fn is_windows(path: &str) -> bool {
    path.starts_with(r"\\") || matches!(path.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic())
}

/// One spelling for each folder: no closing separator, and on Windows `C:\a\b`.
pub fn tidy(path: &str) -> String {
    let path = path
        .strip_prefix(r"\\?\UNC")
        .map_or_else(|| path.replacen(r"\\?\", "", 1), |share| format!(r"\{share}"));
    let (mut path, separator) = if is_windows(&path) { (path.replace('/', r"\"), '\\') } else { (path, '/') };
    if separator == '\\' {
        path[..1].make_ascii_uppercase();
    }
    path.truncate(path.trim_end_matches(separator).len().max(path.len().min(1)));
    path
}

/// True if the tidy `path` is the tidy `folder` or lies below it.
pub fn contains(folder: &str, path: &str) -> bool {
    let within = |folder: &str, path: &str, separator: char| {
        let rest = path.strip_prefix(folder.trim_end_matches(separator));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
    };
    match is_windows(folder) {
        true => within(&folder.to_lowercase(), &path.to_lowercase(), '\\'),
        false => within(folder, path, '/'),
    }
}

/// What hosts may have recorded for a workspace: its path as given, and its real path.
pub fn spellings(workspace: &Path, machine: &Machine) -> Vec<String> {
    let given = workspace.to_string_lossy();
    if !cfg!(windows) && is_windows(&given) || cfg!(windows) && given.starts_with('/') {
        return vec![tidy(&given)];
    }
    let absolute = machine.absolute(workspace);
    let real = dunce::canonicalize(&absolute).ok().filter(|real| *real != absolute);
    [absolute].into_iter().chain(real).map(|path| tidy(&path.to_string_lossy())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workspace_holds_its_folder_and_those_below() {
        for (folder, path, expected) in [
            ("/src/shop", "/src/shop/", true),
            ("/src/shop/", "/src/shop/api", true),
            ("/src/shop", "/src/shop-old", false),
            ("/src/shop", "/src/Shop", false),
            ("/src/shop", "/src", false),
            ("/", "/src", true),
            (r"C:\Src\Shop", "c:/src/shop/api", true),
            (r"C:\src\shop", r"\\?\C:\src\shop", true),
            (r"C:\src\shop", r"C:\src\shopping", false),
            (r"C:\", r"C:\src", true),
            (r"\\nas\team", r"\\?\UNC\nas\team\shop", true),
        ] {
            assert_eq!(contains(&tidy(folder), &tidy(path)), expected, "{path} in {folder}");
        }
    }
}
