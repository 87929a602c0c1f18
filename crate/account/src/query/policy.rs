//! The policies on what a query reads, and the functions with which they ask about roles.

use lagline_engine::{Code, DataType, Error, Expr, ExprKind, Field, Result, Span};
use lagline_planner::{
    Constant, FunctionBody, Obstacle, Parameter, Policy, Reason, Routine, SqlFunction, syntax_error,
};
use lagline_syntax::parse_expression;

use super::Reader;
use crate::catalog::{AttachedPolicy, literal};
use crate::id::ObjectId;
use crate::objects::routine::Body;

const DATA_DEPENDENT: Code = Code::without_state(2798);

impl Reader<'_> {
    /// A stream shows its source's rows under its source's policies.
    pub(super) fn policies_on(&mut self, id: ObjectId) -> Vec<Policy> {
        let objects = &self.world.objects;
        let guarded = objects.catalog.get(objects.get_stream(id).map_or(id, |stream| stream.source));
        let attached = guarded.map_or(&[][..], |object| &object.policies);
        self.effects.policies.extend(attached.iter().map(|it| it.policy));
        let policy = |AttachedPolicy { policy, is_mask, columns }: &AttachedPolicy| {
            let routine = objects.get_routine(*policy)?;
            let Body::SqlFunction(body) = &routine.body else { return None };
            let function = SqlFunction {
                name: objects.catalog[*policy].name().into(),
                parameters: routine.parameters.clone(),
                body: body.clone(),
                is_volatile: None,
                namespace: objects.catalog.namespace_of(*policy),
            };
            Some(Policy { function, columns: columns.clone(), is_mask: *is_mask })
        };
        attached.iter().filter_map(policy).collect()
    }

    /// IS_ROLE_IN_SESSION and IS_GRANTED_TO_INVOKER_ROLE, whose argument may be a column.
    pub(super) fn role_function(&mut self, name: &str, arguments: &[Expr]) -> Result<Option<Routine>> {
        let ("IS_ROLE_IN_SESSION" | "IS_GRANTED_TO_INVOKER_ROLE", [role]) = (name, arguments) else { return Ok(None) };
        let roles = self.world.objects.roles.held_by(self.session.role());
        let mut reads_row = false;
        role.walk(&mut |part| reads_row |= matches!(part.kind, ExprKind::Column(_) | ExprKind::Parameter(_)));
        if !reads_row {
            let asked = self.constants(name, arguments)?.remove(0);
            let value = asked.as_text().is_some_and(|asked| roles.contains(asked)).into();
            return Ok(Some(Routine::Constant(Constant { value, data_type: DataType::Boolean })));
        }
        self.effects.role_obstacle.get_or_insert_with(|| {
            let sentence = format!("Dynamic table contains a data dependent '{name}' function.");
            Obstacle {
                refusal: Error::coded(DATA_DEPENDENT, &sentence),
                reason: Reason { sentence, span: Span::default() },
            }
        });
        let listed = Vec::from_iter(roles.iter().map(|role| literal(role))).join(", ");
        let expression = parse_expression(&format!("coalesce(role in ({listed}), false)")).map_err(syntax_error)?;
        Ok(Some(Routine::Sql(SqlFunction {
            name: name.into(),
            parameters: vec![Parameter { field: Field::new("ROLE", DataType::VARCHAR), default: None }],
            body: FunctionBody::Expression { expression, returns: DataType::Boolean },
            is_volatile: None,
            namespace: self.namespace().clone(),
        })))
    }
}
