export { graphql, type ResultOf, type SchemaType, type TadaDocumentNode, type VariablesOf } from '../base/graphql.ts';
