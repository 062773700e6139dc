//! Compares arrays and structs. Each type gets one function, with a loop for an array, so the
//! code grows with the declarations and not with the size of the values.

use shakedown_fold::operations::Arithmetic;
use shakedown_ir::{
    Aggregate, Builder, BuiltinFunction, Function, FunctionId, Jump, Op, Operand, Root, Scalar,
    Shader, Type,
};
use shakedown_typed_tree::BinaryOp;

use crate::Context;

impl Context<'_> {
    /// `==` on two values of any one type.
    pub(crate) fn equal(&mut self, builder: &mut Builder, operands: [Operand; 2]) -> Operand {
        match builder.type_of(operands[0]) {
            Type::Numeric(_) => builder.binary(BinaryOp::Equal, operands[0], operands[1]),
            ty if builder.shader().types.referenced_block(ty).is_some() => {
                let [left, right] =
                    operands.map(|it| builder.reinterpret(Type::vector(Scalar::UINT, 2), it));
                builder.binary(BinaryOp::Equal, left, right)
            }
            ty => {
                let function = self.comparison(builder.shader_mut(), ty);
                builder.call(function, &operands)
            }
        }
    }

    fn comparison(&mut self, shader: &mut Shader, ty: Type) -> FunctionId {
        if let Some(&known) = self.comparisons.get(&ty) {
            return known;
        }
        let mut function = Function::new("equal", vec![ty; 2], Type::BOOL);
        function.builtin = Some(BuiltinFunction::Equality);
        let function = shader.functions.add(function);
        let mut builder = Builder::new(shader, function);
        let operands = [builder.parameters()[0], builder.parameters()[1]];
        let all = match builder.shader().types.aggregate(ty) {
            Some(&Aggregate::SpecializedArray { length, .. }) => {
                let length = builder.specialized(length);
                let length = builder.convert(length, Scalar::INT);
                self.equal_elements(&mut builder, operands, length)
            }
            Some(&Aggregate::Array { length: Some(length), .. }) => {
                let length = builder.int(length.cast_signed());
                self.equal_elements(&mut builder, operands, length)
            }
            Some(Aggregate::Struct { members, .. }) => {
                let count = members.len() as u32;
                self.equal_members(&mut builder, operands, count)
            }
            _ => unreachable!("only sized arrays and structs are compared"),
        };
        builder.jump(Jump::Return, Some(all));
        builder.finish().expect("a comparison is well typed");
        self.comparisons.insert(ty, function);
        function
    }

    fn equal_members(
        &mut self,
        builder: &mut Builder,
        structs: [Operand; 2],
        count: u32,
    ) -> Operand {
        (0..count).fold(builder.bool(true), |all, index| {
            let members = structs.map(|whole| builder.extract(whole, index));
            let equal = self.equal(builder, members);
            if index == 0 { equal } else { builder.op(Op::LogicalAnd, &[all, equal]) }
        })
    }

    fn equal_elements(
        &mut self,
        builder: &mut Builder,
        arrays: [Operand; 2],
        end: Operand,
    ) -> Operand {
        let [zero, one] = [0, 1].map(|number| builder.int(number));
        let [left, right, counter, all] =
            [arrays[0], arrays[1], zero, builder.bool(true)].map(|value| {
                let local = Root::Local(builder.local("", builder.type_of(value)));
                builder.store(local, &[], value);
                local
            });
        builder.push_loop();
        let index = builder.load(counter, &[]);
        let elements = [left, right].map(|array| builder.load(array, &[index]));
        let verdicts = [builder.load(all, &[]), self.equal(builder, elements)];
        let so_far = builder.op(Op::LogicalAnd, &verdicts);
        builder.store(all, &[], so_far);
        let next = builder.op(Op::Add, &[index, one]);
        builder.store(counter, &[], next);
        let done = builder.op(Op::Equal, &[next, end]);
        builder.push_if(done);
        builder.jump(Jump::Break, None);
        builder.pop_if();
        builder.pop_loop();
        so_far
    }
}
