//! The table of operators.

/// Code that is compiled anew for each operator, without a choice among them in its inner loop.
pub trait OperatorVisitor {
    /// What it returns.
    type Output;

    /// Runs for `Operator::ALL[OP]`.
    fn visit<const OP: usize>(self) -> Self::Output;
}

/// A `match` on `Operator::ALL[OP]`, of which only the one arm is compiled. With a plain `match`, inlining would first
/// copy the kernels of all operators into that of each.
macro_rules! match_operator {
    ($index:ident { $($pattern:pat => $arm:expr,)* }) => {{
        // This checks that the patterns are exhaustive.
        match Operator::ALL[$index] { $($pattern => {})* }
        $(if const { matches!(Operator::ALL[$index], $pattern) } { $arm } else)* { unreachable!() }
    }};
}
pub(crate) use match_operator;

macro_rules! operators {
    ($($(#[$doc:meta])* $variant:ident: $name:literal, $symbol:literal, $arity:literal, $rational:literal;)*) => {
        /// An operation on real numbers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub enum Operator {
            $($(#[$doc])* $variant,)*
        }

        impl Operator {
            /// Every operator.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Calls `visitor` with the operator as a constant, so that the code inside is compiled once for each.
            #[inline(always)]
            pub fn specialise<V: OperatorVisitor>(self, visitor: V) -> V::Output {
                match self { $(Self::$variant => visitor.visit::<{ Self::$variant as usize }>(),)* }
            }

            /// The name of the adapter function that implements it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Its spelling in FPCore and in queries.
            pub const fn symbol(self) -> &'static str {
                match self { $(Self::$variant => $symbol,)* }
            }

            /// The number of operands.
            pub const fn arity(self) -> usize {
                match self { $(Self::$variant => $arity,)* }
            }

            /// Whether rational operands always give a rational result.
            pub const fn is_rational(self) -> bool {
                match self { $(Self::$variant => $rational,)* }
            }
        }
    };
}

operators! {
    // variant: name, symbol, arity, rational;
    /// `x + y`
    Add: "add", "+", 2, true;
    /// `x - y`
    Sub: "sub", "-", 2, true;
    /// `x * y`
    Mul: "mul", "*", 2, true;
    /// `x / y`, for `y != 0`.
    Div: "div", "/", 2, true;
    /// `-x`
    Neg: "neg", "-", 1, true;
    /// `|x|`
    Fabs: "fabs", "fabs", 1, true;
    /// The square root, for `x >= 0`.
    Sqrt: "sqrt", "sqrt", 1, false;
    /// `e^x`
    Exp: "exp", "exp", 1, false;
    /// The natural logarithm, for `x > 0`.
    Log: "log", "log", 1, false;
    /// The sine.
    Sin: "sin", "sin", 1, false;
    /// The cosine.
    Cos: "cos", "cos", 1, false;
    /// The tangent, away from its poles.
    Tan: "tan", "tan", 1, false;
    /// The arctangent.
    Atan: "atan", "atan", 1, false;
    /// `x^y` on IEEE 1788's domain: `x > 0`, or `x = 0` and `y > 0`.
    Pow: "pow", "pow", 2, false;
    /// `x^n` for an integer literal `n`, and `x != 0` if `n < 0`. Interval libraries keep this apart from `pow`,
    /// which refuses a negative base.
    Pown: "pown", "pow", 2, true;
    /// The arcsine, for `|x| <= 1`.
    Asin: "asin", "asin", 1, false;
    /// The arccosine, for `|x| <= 1`.
    Acos: "acos", "acos", 1, false;
    /// `atan2(y, x)`: the angle of a point other than the origin, above `-π` and up to `π`.
    Atan2: "atan2", "atan2", 2, false;
    /// The hyperbolic sine.
    Sinh: "sinh", "sinh", 1, false;
    /// The hyperbolic cosine.
    Cosh: "cosh", "cosh", 1, false;
    /// The hyperbolic tangent.
    Tanh: "tanh", "tanh", 1, false;
    /// `√(x² + y²)`
    Hypot: "hypot", "hypot", 2, false;
    /// The smaller operand.
    Fmin: "fmin", "fmin", 2, true;
    /// The larger operand.
    Fmax: "fmax", "fmax", 2, true;
}

/// How some operands lie to a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Membership {
    /// All their points are in it.
    Inside,
    /// Some may be.
    Partly,
    /// None is.
    Outside,
}

impl Operator {
    /// The operator that `symbol`, in any letter case, means when it has `arity` operands.
    pub fn from_symbol(symbol: &str, arity: usize) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|operator| operator.arity() == arity && operator.symbol().eq_ignore_ascii_case(symbol))
    }

    /// How the intervals `x` and `y`, which are not empty, lie to its domain. No double is a pole of the tangent.
    pub fn membership(self, [x_lo, x_hi]: [f64; 2], [y_lo, y_hi]: [f64; 2]) -> Membership {
        let [x_avoids_zero, y_avoids_zero] = [x_lo > 0.0 || x_hi < 0.0, y_lo > 0.0 || y_hi < 0.0];
        let [x_is_zero, y_is_zero] = [x_lo == 0.0 && x_hi == 0.0, y_lo == 0.0 && y_hi == 0.0];
        let (is_inside, is_outside) = match self {
            Self::Div => (y_avoids_zero, y_is_zero),
            Self::Sqrt => (x_lo >= 0.0, x_hi < 0.0),
            Self::Log => (x_lo > 0.0, x_hi <= 0.0),
            Self::Pow => (x_lo > 0.0 || x_lo == 0.0 && y_lo > 0.0, x_hi < 0.0 || x_hi == 0.0 && y_hi <= 0.0),
            Self::Pown => (x_avoids_zero || y_lo >= 0.0, x_is_zero && y_hi < 0.0),
            Self::Asin | Self::Acos => (x_lo >= -1.0 && x_hi <= 1.0, x_hi < -1.0 || x_lo > 1.0),
            Self::Atan2 => (x_avoids_zero || y_avoids_zero, x_is_zero && y_is_zero),
            _ => (true, false),
        };
        match (is_inside, is_outside) {
            (true, _) => Membership::Inside,
            (false, true) => Membership::Outside,
            (false, false) => Membership::Partly,
        }
    }

    /// Whether it is written between its two operands.
    pub const fn is_infix(self) -> bool {
        matches!(self, Self::Add | Self::Sub | Self::Mul | Self::Div)
    }
}
