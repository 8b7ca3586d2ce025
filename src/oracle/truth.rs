//! What the oracle knows about a real value, in terms of doubles.

use crate::{expression::Relation, numeric::Bounds};

/// Where a real value, or each of several, lies among the doubles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Truth {
    /// The value lies in here. Once settled, these are the doubles next to it.
    pub outer: Bounds,
    /// The least and the greatest double that the value may equal; in the wrong order if it is
    /// none. An interval misses if it ends below `inner.lo` or starts above `inner.hi`.
    pub inner: Bounds,
}

/// An answer that may be out of reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Certainly false.
    No,
    /// Not known.
    Unknown,
    /// Certainly true.
    Yes,
}

impl Certainty {
    /// From proofs for and against, of which at most one exists.
    #[inline]
    pub fn from_proofs(holds: bool, fails: bool) -> Self {
        match (holds, fails) {
            (true, _) => Self::Yes,
            (false, true) => Self::No,
            (false, false) => Self::Unknown,
        }
    }
}

impl Truth {
    /// That of a sample whose loops take too many rounds: nothing is certain.
    pub const CUT_OFF: Self = Self {
        outer: Bounds::NAN,
        inner: Bounds::NAN,
    };

    /// Whether it is [`Self::CUT_OFF`].
    pub fn is_cut_off(self) -> bool {
        self.outer.lo.is_nan()
    }

    /// A value somewhere in `bracket`. If that is NaN, nothing is certain.
    #[inline]
    pub fn within(bracket: Bounds) -> Self {
        Self {
            outer: bracket,
            inner: bracket,
        }
    }

    /// Values around which `tightest` is the tightest interval.
    pub fn settled(tightest: Bounds) -> Self {
        Self {
            outer: tightest,
            inner: Bounds {
                lo: tightest.hi,
                hi: tightest.lo,
            },
        }
    }

    /// These values and `other`, all of which a result must hold.
    pub fn and(self, other: Self) -> Self {
        let inner = Bounds {
            lo: self.inner.lo.max(other.inner.lo),
            hi: self.inner.hi.min(other.inner.hi),
        };
        Self {
            outer: self.outer.hull(other.outer),
            inner,
        }
    }

    /// Whether `outer` is the tightest interval of doubles around the value.
    pub fn is_settled(self) -> bool {
        self.outer.lo == self.inner.hi && self.outer.hi == self.inner.lo
    }

    /// Whether the value lies in `bounds`, which are not empty.
    pub fn lies_in(self, bounds: Bounds) -> Certainty {
        Certainty::from_proofs(
            bounds.covers(self.outer),
            bounds.lo > self.inner.hi || bounds.hi < self.inner.lo,
        )
    }

    /// Whether the value stands in `relation` to zero.
    #[inline]
    pub fn is(self, relation: Relation) -> Certainty {
        let not_negative = self.outer.lo >= 0.0;
        let not_zero = (self.inner.lo > 0.0) | (self.inner.hi < 0.0);
        let not_positive = self.outer.hi <= 0.0;
        let [negative, zero, positive] = relation.admits();
        Certainty::from_proofs(
            (negative | not_negative) & (zero | not_zero) & (positive | not_positive),
            (!negative | not_negative) & (!zero | not_zero) & (!positive | not_positive),
        )
    }
}
