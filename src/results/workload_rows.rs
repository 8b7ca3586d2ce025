//! The rows of the workloads' tables.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::expression::Contact;

/// A row of a workload's table.
pub(crate) trait WorkloadRow: Serialize + DeserializeOwned {
    /// The name of the workload, of its command and of its files.
    const WORKLOAD: &str;

    /// The backend.
    fn backend(&self) -> &str;
    /// What tells it from the backend's other rows.
    fn case(&self) -> String;
    /// Its figures that do not depend on time, in words.
    fn outcome(&self) -> String;
    /// A fingerprint of all its results.
    fn digest(&self) -> &str;
    /// Whether it proves the backend wrong.
    fn is_wrong(&self) -> bool;
    /// Whether the backend crashed, hung or refused an ordinary operation.
    fn breaks_down(&self) -> bool;
    /// Whether the backend gave a result at all.
    fn has_result(&self) -> bool;
}

/// A root finder.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::EnumMessage,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Method {
    /// Finds the times at which the four points are coplanar, and tests for contact then
    Univariate,
    /// Finds a time and two parameters at which the gap is zero
    Multivariate,
}

impl Method {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Univariate, Self::Multivariate];

    /// Its name in results.
    pub const fn name(self) -> &'static str {
        ["univariate", "multivariate"][self as usize]
    }
}

/// One backend's answers to the collision queries of one kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CollisionRow {
    /// The backend.
    pub backend: String,
    /// The root finder.
    pub method: Method,
    /// The kind of queries.
    pub kind: Contact,
    /// How many they are.
    pub queries: u64,
    /// Collisions that are none, those of capped and failed queries among them.
    pub false_positives: u64,
    /// Collisions that were missed.
    pub false_negatives: u64,
    /// Queries that reached the cap on boxes.
    pub capped: u64,
    /// Queries on which the library failed.
    pub failed: u64,
    /// Whether it had no reason to on some of them. That is not saved.
    #[serde(skip)]
    pub breaks_down: bool,
    /// The mean number of boxes.
    pub boxes_per_query: f64,
    /// The mean CPU time of the search and the library, in microseconds.
    pub us_per_query: f64,
    /// A fingerprint of each query's answer and boxes.
    pub digest: String,
}

impl CollisionRow {
    /// Nothing counted yet.
    pub(crate) const BLANK: Self = Self {
        backend: String::new(),
        method: Method::Univariate,
        kind: Contact::VertexFace,
        queries: 0,
        false_positives: 0,
        false_negatives: 0,
        capped: 0,
        failed: 0,
        breaks_down: false,
        boxes_per_query: 0.0,
        us_per_query: 0.0,
        digest: String::new(),
    };
}

impl WorkloadRow for CollisionRow {
    const WORKLOAD: &str = "ccd";

    fn backend(&self) -> &str {
        &self.backend
    }

    fn case(&self) -> String {
        format!("{} {}", self.method.name(), self.kind.name())
    }

    fn outcome(&self) -> String {
        let Self {
            false_positives,
            false_negatives,
            boxes_per_query,
            ..
        } = self;
        let failed = if self.failed > 0 {
            format!(", {} failed", self.failed)
        } else {
            String::new()
        };
        format!(
            "{false_positives} false positive, {false_negatives} false negative{failed}, \
             {boxes_per_query} boxes each"
        )
    }

    fn digest(&self) -> &str {
        &self.digest
    }

    fn is_wrong(&self) -> bool {
        self.false_negatives > 0
    }

    fn breaks_down(&self) -> bool {
        self.breaks_down
    }

    fn has_result(&self) -> bool {
        self.failed + self.capped < self.queries
    }
}

/// A way to close an octagon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Algorithm {
    /// From the start, in cubic time.
    FloydWarshall,
    /// Miné's incremental closure.
    Mine,
    /// That of Chawdhary, Robbins and King.
    Chawdhary,
}

impl Algorithm {
    /// All three.
    pub(crate) const ALL: [Self; 3] = [Self::FloydWarshall, Self::Mine, Self::Chawdhary];

    /// Its name in results.
    pub(crate) const fn name(self) -> &'static str {
        ["floyd-warshall", "mine", "chawdhary"][self as usize]
    }
}

/// One backend's closure of one octagon.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OctagonRow {
    /// The backend.
    pub backend: String,
    /// The algorithm.
    pub algorithm: Algorithm,
    /// The octagon's variables.
    pub variables: usize,
    /// The percentage of the possible constraints that it starts with.
    pub density: u64,
    /// The entries that were checked.
    pub entries: usize,
    /// Those below the exact closure's.
    pub unsound: usize,
    /// The median of the ulps by which the other finite ones are above the tightest double.
    pub slack_median: Option<u64>,
    /// Their maximum.
    pub slack_max: Option<u64>,
    /// How the library failed, if it did.
    pub failure: Option<String>,
    /// Milliseconds for one closure: the median of the rounds.
    pub ms_median: Option<f64>,
    /// Their minimum.
    pub ms_min: Option<f64>,
    /// Their mean.
    pub ms_mean: Option<f64>,
    /// Their standard deviation.
    pub ms_stddev: Option<f64>,
    /// A fingerprint of the entries.
    pub digest: String,
}

impl OctagonRow {
    /// No result yet.
    pub(crate) const BLANK: Self = Self {
        backend: String::new(),
        algorithm: Algorithm::FloydWarshall,
        variables: 0,
        density: 0,
        entries: 0,
        unsound: 0,
        slack_median: None,
        slack_max: None,
        failure: None,
        ms_median: None,
        ms_min: None,
        ms_mean: None,
        ms_stddev: None,
        digest: String::new(),
    };
}

impl WorkloadRow for OctagonRow {
    const WORKLOAD: &str = "octagon";

    fn backend(&self) -> &str {
        &self.backend
    }

    fn case(&self) -> String {
        format!(
            "{}, {} variables, {}%",
            self.algorithm.name(),
            self.variables,
            self.density
        )
    }

    fn outcome(&self) -> String {
        let slack = self
            .slack_max
            .map(|slack| format!(", slack up to {slack}"))
            .unwrap_or_default();
        let checked = || format!("{} unsound{slack}", self.unsound);
        self.failure
            .as_ref()
            .map_or_else(checked, |failure| format!("failed: {failure}"))
    }

    fn digest(&self) -> &str {
        &self.digest
    }

    fn is_wrong(&self) -> bool {
        self.unsound > 0
    }

    /// All sums and halves in an octagon are ordinary.
    fn breaks_down(&self) -> bool {
        self.failure.is_some()
    }

    fn has_result(&self) -> bool {
        self.failure.is_none()
    }
}
