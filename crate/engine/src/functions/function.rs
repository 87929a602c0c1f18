//! A registry entry, and how a call to it is typed.

use std::fmt;

use super::{Call, Parameter, Signature};
use crate::evaluate::Operand;
use crate::{Batch, Column, Context, DataType, Error, Expr, ExprKind, Result, Value, Volatility};

/// Computes one row. Its value must be of the call's result type, at that type's scale.
pub(crate) type RowKernel = fn(&mut Call) -> Result<Value>;
/// Computes all rows at once, or gives `None` to leave them, and any error, to the row kernel.
pub(crate) type FastPath = fn(&Expr, &[Operand]) -> Option<Column>;
/// Evaluates the call's arguments itself, on the rows that need them.
type LazyKernel = fn(&Expr, &Batch, &mut Context) -> Result<Operand>;
/// Gives the result type. It may check, cast, add or drop arguments.
type Resolver = fn(&mut Vec<Expr>) -> Result<DataType>;
type Rewrite = fn(Vec<Expr>) -> Result<Expr>;

pub struct Function {
    pub(super) names: &'static [&'static str],
    pub(super) signature: Signature,
    returns: Returns,
    pub(crate) body: Body,
    pub(crate) fast_path: Option<FastPath>,
    /// Whether any NULL argument makes the result NULL, without running the kernel.
    pub(crate) strict: bool,
    pub(super) can_fail: fn(&Expr) -> bool,
    pub volatility: Volatility,
}

enum Returns {
    Always(DataType),
    Resolved(Resolver),
}

pub(crate) enum Body {
    Row(RowKernel),
    Lazy(LazyKernel),
    Rewrite(Rewrite),
}

type Names = &'static [&'static str];
type Parameters = &'static [Parameter];

impl Function {
    /// A function with one result type. Unless changed below, it is strict and immutable, and can fail.
    pub(crate) const fn new(names: Names, parameters: Parameters, returns: DataType, kernel: RowKernel) -> Function {
        Function::with_body(names, parameters, Returns::Always(returns), Body::Row(kernel))
    }

    /// A function whose result type depends on its arguments.
    pub(crate) const fn resolved(names: Names, parameters: Parameters, resolve: Resolver, kernel: RowKernel) -> Self {
        Function::with_body(names, parameters, Returns::Resolved(resolve), Body::Row(kernel))
    }

    /// A function that must not evaluate every argument on every row.
    pub(crate) const fn lazy(names: Names, parameters: Parameters, resolve: Resolver, kernel: LazyKernel) -> Function {
        Function::with_body(names, parameters, Returns::Resolved(resolve), Body::Lazy(kernel))
    }

    /// A function that stands for another expression.
    pub(crate) const fn rewrite(names: Names, parameters: Parameters, rewrite: Rewrite) -> Function {
        Function::with_body(names, parameters, Returns::Always(DataType::Null), Body::Rewrite(rewrite))
    }

    const fn with_body(names: Names, parameters: Parameters, returns: Returns, body: Body) -> Function {
        Function {
            names,
            signature: Signature::new(parameters),
            returns,
            body,
            fast_path: None,
            strict: true,
            can_fail: |_| true,
            volatility: Volatility::Immutable,
        }
    }

    /// The last `count` parameters may be left out.
    pub(crate) const fn optional(self, count: usize) -> Function {
        Function { signature: self.signature.optional(count), ..self }
    }

    /// The last parameter may be repeated.
    pub(crate) const fn variadic(self) -> Function {
        Function { signature: self.signature.variadic(), ..self }
    }

    /// The kernel also runs on NULL arguments.
    pub(crate) const fn null_aware(self) -> Function {
        Function { strict: false, ..self }
    }

    pub(crate) const fn volatile(self, volatility: Volatility) -> Function {
        Function { volatility, ..self }
    }

    /// No row can make the kernel raise an error.
    pub(crate) const fn infallible(self) -> Function {
        self.fails_if(|_| false)
    }

    /// Only a call that passes this test can raise an error.
    pub(crate) const fn fails_if(self, can_fail: fn(&Expr) -> bool) -> Function {
        Function { can_fail, ..self }
    }

    /// The fast path sees at least one column among its operands, and must agree with the row kernel.
    pub(crate) const fn with_fast_path(self, fast_path: FastPath) -> Function {
        Function { fast_path: Some(fast_path), ..self }
    }

    /// The first of its names.
    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    /// Checks the arguments, converts them to the parameters' types, and builds the call.
    pub(crate) fn bind(&'static self, arguments: Vec<Expr>) -> Result<Expr> {
        let mut arguments = self.signature.accept(self.name(), arguments)?;
        let data_type = match (&self.body, &self.returns) {
            (Body::Rewrite(rewrite), _) => return rewrite(arguments),
            (_, Returns::Always(data_type)) => *data_type,
            (_, Returns::Resolved(resolve)) => resolve(&mut arguments)?,
        };
        if arguments.iter().any(|argument| argument.data_type.collation().is_some()) {
            return super::collated::bind(self, arguments, data_type);
        }
        Ok(self.applied_to(arguments, data_type))
    }

    /// A call whose arguments and type are known to be right.
    pub(crate) fn applied_to(&'static self, arguments: Vec<Expr>, data_type: DataType) -> Expr {
        Expr::new(ExprKind::Call(self), arguments, data_type)
    }
}

pub(crate) fn invalid_types(name: &str, types: &[DataType]) -> Error {
    let types: Vec<_> = types.iter().map(DataType::to_string).collect();
    Error::snowflake(format!("Invalid argument types for function '{name}': ({})", types.join(", ")))
}

/// Where two entries share a first name, their arguments tell the calls apart.
impl PartialEq for Function {
    fn eq(&self, other: &Function) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
