//! The facts about each operator. Its mathematics stands with the code that proves it.

/// Gives the table to `$callback`. A row has the operator with its operands, its
/// [`Spec`](super::Spec), its value in plain doubles, and the method of `Interval` that is made for
/// it, unless that is written by hand.
///
/// New rows go at the end: the order decides what a seed draws.
macro_rules! with_operator_table {
    ($callback:ident) => {
        $callback! {
            /// `x + y`
            Add(x: Real, y: Real) { spec("add", All, Other).symbol("+").rational(), x + y }
            /// `x - y`
            Sub(x: Real, y: Real) { spec("sub", All, Other).symbol("-").rational(), x - y }
            /// `x * y`
            Mul(x: Real, y: Real) { spec("mul", All, Other).symbol("*").rational(), x * y }
            /// `x / y`
            Div(x: Real, y: Real) { spec("div", NonZero(1), Other).symbol("/").rational(), x / y }
            /// `-x`
            Neg(x: Real) { spec("neg", All, Falling).symbol("-").rational(), -x }
            /// `|x|`
            Fabs(x: Real) { spec("fabs", All, Even).aliases(&["abs"]).rational(), x.abs(), abs }
            /// The square root, for `x >= 0`.
            Sqrt(x: Real) { spec("sqrt", from(0.0), Rising).short(), x.sqrt(), sqrt }
            /// `e^x`
            Exp(x: Real) { spec("exp", All, Rising), x.exp(), exp }
            /// The natural logarithm, for `x > 0`.
            Log(x: Real) { spec("log", above(0.0), Rising), x.ln(), ln }
            /// The sine.
            Sin(x: Real) { spec("sin", All, Periodic), x.sin(), sin }
            /// The cosine.
            Cos(x: Real) { spec("cos", All, Periodic), x.cos(), cos }
            /// The tangent, away from its poles.
            Tan(x: Real) { spec("tan", OffPoles, Periodic), x.tan(), tan }
            /// The arctangent.
            Atan(x: Real) { spec("atan", All, Rising).aliases(&["arctan"]), x.atan(), atan }
            /// `x^y` on IEEE 1788's domain: `x > 0`, or `x = 0` and `y > 0`.
            Pow(x: Real, y: Real) { spec("pow", Power, Other).aliases(&["power"]), x.powf(y), pow }
            /// `x^n` for any base, but zero if `n < 0`. Libraries keep this apart from `pow`.
            Pown(x: Real, n: Integer) {
                spec("pown", IntegerPower, Other).symbol("pow").rational(), x.powf(n)
            }
            /// The arcsine, for `|x| <= 1`.
            Asin(x: Real) {
                spec("asin", between(-1.0, 1.0), Rising).aliases(&["arcsin"]), x.asin(), asin
            }
            /// The arccosine, for `|x| <= 1`.
            Acos(x: Real) {
                spec("acos", between(-1.0, 1.0), Falling).aliases(&["arccos"]), x.acos(), acos
            }
            /// `atan2(y, x)`: the angle of a point other than the origin, above `-π` and up to `π`.
            Atan2(y: Real, x: Real) { spec("atan2", OffOrigin, Other), y.atan2(x), atan2 }
            /// The hyperbolic sine.
            Sinh(x: Real) { spec("sinh", All, Rising), x.sinh(), sinh }
            /// The hyperbolic cosine.
            Cosh(x: Real) { spec("cosh", All, Even), x.cosh(), cosh }
            /// The hyperbolic tangent.
            Tanh(x: Real) { spec("tanh", All, Rising), x.tanh(), tanh }
            /// `√(x² + y²)`
            Hypot(x: Real, y: Real) { spec("hypot", All, Even), x.hypot(y), hypot }
            /// The smaller of `x` and `y`.
            Fmin(x: Real, y: Real) {
                spec("fmin", All, Other).aliases(&["min"]).rational(), x.min(y), min
            }
            /// The larger of `x` and `y`.
            Fmax(x: Real, y: Real) {
                spec("fmax", All, Other).aliases(&["max"]).rational(), x.max(y), max
            }
        }
    };
}
pub(crate) use with_operator_table;
