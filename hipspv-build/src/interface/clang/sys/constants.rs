//! libclang's enums, each with the values that reading uses.

use std::ffi::c_int;

macro_rules! enums {
    ($($type:ident { $($name:ident = $value:literal,)+ })+) => {
        $(
            pub(crate) type $type = c_int;
            $(pub(crate) const $name: $type = $value;)+
        )+

        #[test]
        fn the_values_are_those_of_clang_sys() {
            $($(assert_eq!($name, clang_sys::$name, stringify!($name));)+)+
        }
    };
}

enums! {
    CXChildVisitResult {
        CXChildVisit_Break = 0,
        CXChildVisit_Continue = 1,
        CXChildVisit_Recurse = 2,
    }
    CXCursorKind {
        CXCursor_UnexposedDecl = 1,
        CXCursor_StructDecl = 2,
        CXCursor_UnionDecl = 3,
        CXCursor_ClassDecl = 4,
        CXCursor_EnumDecl = 5,
        CXCursor_FieldDecl = 6,
        CXCursor_EnumConstantDecl = 7,
        CXCursor_FunctionDecl = 8,
        CXCursor_VarDecl = 9,
        CXCursor_TypedefDecl = 20,
        CXCursor_CXXMethod = 21,
        CXCursor_Namespace = 22,
        CXCursor_LinkageSpec = 23,
        CXCursor_Constructor = 24,
        CXCursor_Destructor = 25,
        CXCursor_ConversionFunction = 26,
        CXCursor_TemplateTypeParameter = 27,
        CXCursor_TemplateTemplateParameter = 29,
        CXCursor_FunctionTemplate = 30,
        CXCursor_ClassTemplate = 31,
        CXCursor_ClassTemplatePartialSpecialization = 32,
        CXCursor_TypeAliasDecl = 36,
        CXCursor_CXXAccessSpecifier = 39,
        CXCursor_TypeRef = 43,
        CXCursor_CXXBaseSpecifier = 44,
        CXCursor_InvalidFile = 70,
        CXCursor_InvalidCode = 73,
        CXCursor_UnexposedExpr = 100,
        CXCursor_DeclRefExpr = 101,
        CXCursor_MemberRefExpr = 102,
        CXCursor_CallExpr = 103,
        CXCursor_CXXNewExpr = 134,
        CXCursor_UnexposedStmt = 200,
        CXCursor_CompoundStmt = 202,
        CXCursor_CXXTryStmt = 224,
        CXCursor_TranslationUnit = 350,
        CXCursor_UnexposedAttr = 400,
        CXCursor_AnnotateAttr = 406,
        CXCursor_CUDAConstantAttr = 412,
        CXCursor_CUDADeviceAttr = 413,
        CXCursor_CUDAGlobalAttr = 414,
        CXCursor_CUDAHostAttr = 415,
        CXCursor_CUDASharedAttr = 416,
        CXCursor_MacroDefinition = 501,
        CXCursor_MacroExpansion = 502,
        CXCursor_InclusionDirective = 503,
    }
    CXDiagnosticSeverity {
        CXDiagnostic_Error = 3,
    }
    CXErrorCode {
        CXError_Success = 0,
        CXError_Crashed = 2,
    }
    CXEvalResultKind {
        CXEval_Int = 1,
        CXEval_Float = 2,
        CXEval_StrLiteral = 4,
    }
    CXLinkageKind {
        CXLinkage_NoLinkage = 1,
        CXLinkage_Internal = 2,
        CXLinkage_UniqueExternal = 3,
        CXLinkage_External = 4,
    }
    CXPrintingPolicyProperty {
        CXPrintingPolicy_SuppressInitializers = 6,
        CXPrintingPolicy_AnonymousTagLocations = 8,
        CXPrintingPolicy_TerseOutput = 17,
    }
    CXTemplateArgumentKind {
        CXTemplateArgumentKind_Type = 1,
        CXTemplateArgumentKind_Integral = 4,
    }
    CXTokenKind {
        CXToken_Comment = 4,
    }
    CXTypeKind {
        CXType_Unexposed = 1,
        CXType_Void = 2,
        CXType_Bool = 3,
        CXType_Char_U = 4,
        CXType_UInt128 = 12,
        CXType_Char_S = 13,
        CXType_WChar = 15,
        CXType_Int128 = 20,
        CXType_Float = 21,
        CXType_Double = 22,
        CXType_LongDouble = 23,
        CXType_NullPtr = 24,
        CXType_Half = 31,
        CXType_Float16 = 32,
        CXType_BFloat16 = 39,
        CXType_Complex = 100,
        CXType_Pointer = 101,
        CXType_LValueReference = 103,
        CXType_RValueReference = 104,
        CXType_Record = 105,
        CXType_Enum = 106,
        CXType_FunctionProto = 111,
        CXType_ConstantArray = 112,
        CXType_Vector = 113,
        CXType_IncompleteArray = 114,
        CXType_VariableArray = 115,
        CXType_Elaborated = 119,
        CXType_ExtVector = 176,
    }
    CXVisitorResult {
        CXVisit_Continue = 1,
    }
    CXTranslationUnit_Flags {
        CXTranslationUnit_DetailedPreprocessingRecord = 1,
        CXTranslationUnit_SkipFunctionBodies = 64,
    }
}
