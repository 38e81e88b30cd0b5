//! How a rule names a value or sets a condition. `sessions::rules` works them out for a record.

use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// A value: a path into the record, a minijinja expression, a constant, or a list of these, of
/// which the first that is known counts.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
#[schemars(rename = "Lookup")]
pub enum Field {
    Written(String),
    First(Vec<Field>),
    Flag(bool),
    Number(i64),
    Sum {
        /// Numbers to add. Those that are missing are left out.
        sum: Vec<Field>,
    },
    All {
        /// Values that make an id together.
        all: Vec<Field>,
    },
    Is {
        /// Paths and values, as in `match`. It is unknown if the record has none of the paths.
        is: Match,
    },
    If {
        /// Paths and values, as in `match`.
        #[serde(rename = "if")]
        condition: Match,
        /// The value if they fit. Otherwise it is unknown.
        then: Box<Field>,
    },
    #[serde(skip)]
    #[default]
    Absent,
    // Compiling turns `Written` into one of the rest.
    #[serde(skip)]
    Slot(usize),
    #[serde(skip)]
    Variable(usize),
    #[serde(skip)]
    Expression(Arc<Expression>),
}

/// A value to compare with, or a list of which any may fit.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum Test {
    Text(String),
    Any(Vec<Test>),
    Flag(bool),
    Number(i64),
    Starts {
        /// The start of the text.
        starts: String,
    },
    Exists {
        /// Whether there is a value other than null.
        exists: bool,
    },
}

/// Paths into the record, each with the value that it is compared with.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(from = "IndexMap<String, Test>")]
pub struct Match(pub(crate) Vec<(Field, Test)>);

impl From<IndexMap<String, Test>> for Match {
    fn from(tests: IndexMap<String, Test>) -> Match {
        Match(tests.into_iter().map(|(path, test)| (Field::Written(path), test)).collect())
    }
}

impl Field {
    pub fn is_given(&self) -> bool {
        !matches!(self, Field::Absent)
    }
}

impl Test {
    pub(crate) fn fits_text(&self, text: &str) -> bool {
        match self {
            Test::Text(wanted) => text == wanted,
            Test::Any(tests) => tests.iter().any(|test| test.fits_text(text)),
            Test::Starts { starts } => text.starts_with(starts),
            Test::Exists { exists } => *exists,
            Test::Number(wanted) => text.parse() == Ok(*wanted as f64),
            Test::Flag(_) => false,
        }
    }
}

/// A compiled minijinja expression.
#[derive(Debug)]
pub struct Expression {
    pub(crate) source: String,
    pub(crate) compiled: minijinja::Expression<'static, 'static>,
    /// Each dotted name that it reads, and where that comes from.
    pub(crate) inputs: Vec<(String, Field)>,
}
