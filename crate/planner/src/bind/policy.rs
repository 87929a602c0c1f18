//! Row access policies and masking policies. Each is inlined like a SQL function, over the relation that it guards.

use lagline_engine::{Code, Error, Expr, Result, Span};

use super::Binder;
use super::deferred::Deferred;
use super::scope::{Relation, Scope};
use crate::Policy;
use crate::verdict::{Clause, Construct};

impl Binder<'_> {
    /// Every policy sees the stored values, so no mask hides a value from another policy.
    pub(super) fn protect(&mut self, mut relation: Relation, policies: &[Policy], span: Span) -> Result<Relation> {
        let first_note = self.noted.len();
        let mut masked = Vec::new();
        for policy in policies {
            let (positions, deferred) = (positions(&relation, policy)?, Deferred::default());
            let value = self.policy_value(&relation, policy, &positions, &deferred, span).map_err(|mut error| {
                error.message = format!("Failure in the policy {}: {}", policy.function.name, error.message);
                error.moved_to(span)
            })?;
            if policy.is_mask {
                relation.tree = deferred.attach(relation.tree, [&value])?;
                masked.push((positions[0], value));
            } else {
                relation.tree = deferred.filter(relation.tree, Some(value))?;
            }
        }
        // A refresh always runs in its owner's role, so asking about that does not stop it being incremental.
        for mut noted in self.noted.split_off(first_note) {
            match noted.construct {
                Construct::Context(_) | Construct::UserFunction(_) | Construct::UndeclaredFunction => continue,
                Construct::Subquery => noted.construct = Construct::PolicyLookup,
                _ => {}
            }
            self.noted.push(noted);
        }
        if masked.is_empty() {
            return Ok(relation);
        }
        let mut values = Vec::from_iter(relation.columns.iter().map(|column| column.expr.clone()));
        masked.into_iter().for_each(|(position, value)| values[position] = value);
        let mut protected =
            Relation::named(self.project(relation.tree, values), relation.columns.iter().map(|it| &it.name));
        protected.columns.iter_mut().zip(&relation.columns).for_each(|(new, old)| new.reach = old.reach);
        Ok(protected)
    }

    fn policy_value(
        &mut self,
        relation: &Relation,
        policy: &Policy,
        positions: &[usize],
        deferred: &Deferred,
        span: Span,
    ) -> Result<Expr> {
        let passed = positions.iter().map(|&position| (None, relation.columns[position].expr.clone())).collect();
        let crate::FunctionBody::Expression { expression, .. } = &policy.function.body else {
            return Err(Error::internal("A policy's body is an expression."));
        };
        let top = Scope::new(&expression.source, &policy.function.namespace, deferred);
        let clause = if policy.is_mask { Clause::Select } else { Clause::Filter };
        self.inline_policy(&policy.function, passed, span, &Scope { view: Some(&policy.function.name), clause, ..top })
    }
}

fn positions(relation: &Relation, policy: &Policy) -> Result<Vec<usize>> {
    let position = |name: &String| {
        relation.columns.iter().position(|column| column.name == *name).ok_or_else(|| {
            let message = format!("invalid identifier '{name}', on which the policy {} is set", policy.function.name);
            Error::coded(Code::INVALID_IDENTIFIER, message)
        })
    };
    policy.columns.iter().map(position).collect()
}
