//! Lists, reads and adds functions and variables.

use shakedown_ir::{self as inner, Violation};

use super::handles::Scope;
use super::{Error, Function, Shader, Type, Value, Variable};

/// How a function is declared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// Its name in the source. Overloads share it.
    pub name: String,
    /// The types of its parameters, which `parameter.0` and so on read.
    pub parameters: Vec<Type>,
    /// The type of its result, if it has one.
    pub result: Option<Type>,
    /// False for a mere declaration, which cannot be edited.
    pub is_defined: bool,
}

/// How a variable is declared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name in the source, or empty.
    pub name: String,
    /// Its type. An interface block is one variable, whose type is a struct or an array of them.
    pub ty: Type,
    /// `local`, or the storage class of a global: `private`, `shared`, `buffer_block` or `input`, say.
    pub storage: &'static str,
    /// The constant that it starts with. Without one, a local, private or shared variable is poison.
    pub initializer: Option<Value>,
    /// `layout(set)`.
    pub set: Option<u32>,
    /// `layout(binding)`.
    pub binding: Option<u32>,
    /// `layout(location)`.
    pub location: Option<u32>,
}

/// # Functions and variables
impl Shader {
    /// Its functions, in text order.
    pub fn functions(&self) -> Vec<Function> {
        self.0.functions.handles().map(Function).collect()
    }

    /// The function that an invocation runs.
    pub fn entry_point(&self) -> Option<Function> {
        self.0.entry_point.map(Function)
    }

    /// How a function is declared.
    #[track_caller]
    pub fn signature(&self, function: Function) -> Signature {
        let function = &self.0.functions[function.0];
        Signature {
            name: function.name.clone(),
            parameters: function.parameters.iter().copied().map(Type).collect(),
            result: (function.result != inner::Type::Void).then_some(Type(function.result)),
            is_defined: function.defined,
        }
    }

    /// Its global variables, in text order.
    pub fn globals(&self) -> Vec<Variable> {
        self.0.globals.handles().map(|id| Variable(Scope::Global(id))).collect()
    }

    /// The local variables of a function, in text order.
    #[track_caller]
    pub fn locals(&self, function: Function) -> Vec<Variable> {
        let locals = self.0.functions[function.0].locals.handles();
        locals.map(|id| Variable(Scope::Local(function.0, id))).collect()
    }

    /// How a variable is declared.
    #[track_caller]
    pub fn declaration(&self, variable: Variable) -> Declaration {
        let (name, ty, global) = match variable.0 {
            Scope::Local(function, id) => {
                let local = &self.0.functions[function][id];
                (&local.name, local.ty, None)
            }
            Scope::Global(id) => {
                let global = &self.0.globals[id];
                (&global.name, global.ty, Some(global))
            }
        };
        let decorations = global.map(|it| it.decorations).unwrap_or_default();
        Declaration {
            name: name.clone(),
            ty: Type(ty),
            storage: global.map_or("local", |it| it.storage.name()),
            initializer: global.and_then(|it| it.initializer).map(Value::constant),
            set: decorations.set,
            binding: decorations.binding,
            location: decorations.location,
        }
    }

    /// Adds a function whose body is one empty block.
    ///
    /// # Errors
    ///
    /// If no value can have one of the types.
    pub fn add_function(
        &mut self,
        name: &str,
        parameters: &[Type],
        result: Option<Type>,
    ) -> Result<Function, Error> {
        let parameters = parameters.iter().map(|&ty| self.value_type(ty));
        let parameters = parameters.collect::<Result<_, _>>()?;
        let result = result.map_or(Ok(inner::Type::Void), |ty| self.value_type(ty))?;
        let mut function = inner::Function::new(name, parameters, result);
        function.defined = true;
        Ok(Function(self.0.functions.add(function)))
    }

    /// Makes a function the one that an invocation runs.
    ///
    /// # Errors
    ///
    /// If it has parameters, a result or no body.
    pub fn set_entry_point(&mut self, function: Function) -> Result<(), Error> {
        let main = self.0.functions.get(function.0).map_err(Error::refused)?;
        if !main.defined || !main.parameters.is_empty() || main.result != inner::Type::Void {
            return Err(Error::new(Violation::EntryPoint.kind(), Violation::EntryPoint));
        }
        self.0.entry_point = Some(function.0);
        Ok(())
    }

    /// Adds a local variable to a function.
    ///
    /// # Errors
    ///
    /// If no local can have the type, or the function has no body.
    pub fn add_local(
        &mut self,
        function: Function,
        name: &str,
        ty: Type,
    ) -> Result<Variable, Error> {
        let ty = self.value_type(ty)?;
        if self.0.types.without_arrays(ty) == inner::Type::Opaque(inner::Opaque::RayQuery) {
            return Err(Error::new(
                Violation::MalformedType.kind(),
                "a ray query has to be a global",
            ));
        }
        let local = self.edit(function.0, |editor| Ok(editor.add_local(name, ty)))?;
        Ok(Variable(Scope::Local(function.0, local)))
    }

    fn value_type(&self, ty: Type) -> Result<inner::Type, Error> {
        self.0.types.value_type(ty.0).map_err(Error::refused)
    }
}
