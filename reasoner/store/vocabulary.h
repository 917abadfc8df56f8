// The IRIs that the engine itself gives meaning to. Every term table holds
// them under these numbers.
#ifndef GKG_STORE_VOCABULARY_H
#define GKG_STORE_VOCABULARY_H

#define GKG_NS_RDF "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
#define GKG_NS_RDFS "http://www.w3.org/2000/01/rdf-schema#"
#define GKG_NS_XSD "http://www.w3.org/2001/XMLSchema#"
#define GKG_NS_OWL "http://www.w3.org/2002/07/owl#"
#define GKG_NS_SH "http://www.w3.org/ns/shacl#"
#define GKG_NS_GKG "https://w3id.org/gpukg/engine#"

// clang-format off
#define GKG_VOCABULARY(X) \
  X(XSD, STRING, "string") \
  X(XSD, BOOLEAN, "boolean") \
  X(XSD, DECIMAL, "decimal") \
  X(XSD, FLOAT, "float") \
  X(XSD, DOUBLE, "double") \
  X(XSD, DATE_TIME, "dateTime") \
  X(XSD, DATE, "date") \
  X(XSD, DAY_TIME_DURATION, "dayTimeDuration") \
  /* The integer types stay together, from INTEGER to UNSIGNED_BYTE. */ \
  X(XSD, INTEGER, "integer") \
  X(XSD, NON_POSITIVE_INTEGER, "nonPositiveInteger") \
  X(XSD, NEGATIVE_INTEGER, "negativeInteger") \
  X(XSD, NON_NEGATIVE_INTEGER, "nonNegativeInteger") \
  X(XSD, POSITIVE_INTEGER, "positiveInteger") \
  X(XSD, LONG, "long") \
  X(XSD, INT, "int") \
  X(XSD, SHORT, "short") \
  X(XSD, BYTE, "byte") \
  X(XSD, UNSIGNED_LONG, "unsignedLong") \
  X(XSD, UNSIGNED_INT, "unsignedInt") \
  X(XSD, UNSIGNED_SHORT, "unsignedShort") \
  X(XSD, UNSIGNED_BYTE, "unsignedByte") \
  X(RDF, TYPE, "type") \
  X(RDF, FIRST, "first") \
  X(RDF, REST, "rest") \
  X(RDF, NIL, "nil") \
  X(RDF, LANG_STRING, "langString") \
  X(RDF, SUBJECT, "subject") \
  X(RDF, PREDICATE, "predicate") \
  X(RDF, OBJECT, "object") \
  X(RDFS, LABEL, "label") \
  X(RDFS, SUB_CLASS_OF, "subClassOf") \
  X(RDFS, SUB_PROPERTY_OF, "subPropertyOf") \
  X(OWL, SAME_AS, "sameAs") \
  X(OWL, EQUIVALENT_CLASS, "equivalentClass") \
  X(OWL, EQUIVALENT_PROPERTY, "equivalentProperty") \
  X(OWL, DISJOINT_WITH, "disjointWith") \
  X(OWL, DIFFERENT_FROM, "differentFrom") \
  X(OWL, IMPORTS, "imports") \
  X(SH, SPARQL_RULE, "SPARQLRule") \
  X(SH, TRIPLE_RULE, "TripleRule") \
  X(SH, RULE, "rule") \
  X(SH, CONDITION, "condition") \
  X(SH, CONSTRUCT, "construct") \
  X(SH, PREFIXES, "prefixes") \
  X(SH, DECLARE, "declare") \
  X(SH, PREFIX, "prefix") \
  X(SH, NAMESPACE, "namespace") \
  X(SH, DEACTIVATED, "deactivated") \
  X(GKG, MINT, "mint") \
  X(GKG, DOES_NOT_EQUAL, "doesNotEqual") \
  X(GKG, BUT_NOT, "butNot") \
  X(GKG, EVIDENCE, "evidence") \
  X(GKG, LICENSES, "licenses") \
  X(GKG, ASSERTED_ONLY, "AssertedOnly") \
  X(GKG, IDENTIFIER, "Identifier") \
  X(GKG, LINK_RULE, "LinkRule") \
  X(GKG, FILLS_GAP, "fillsGap") \
  X(GKG, ALIAS_OF, "aliasOf") \
  X(GKG, MODALITY, "modality") \
  X(GKG, POSSIBLE, "Possible") \
  X(GKG, WEIGHT, "weight") \
  X(GKG, TRUST, "trust") \
  X(GKG, OBSERVED_AT, "observedAt") \
  X(GKG, FRESH_FOR, "freshFor") \
  X(GKG, EXPIRES_AFTER, "expiresAfter") \
  X(GKG, EXPIRED, "expired") \
  X(GKG, FACTOR, "factor") \
  X(GKG, RAISES, "raises") \
  X(GKG, LOWERS, "lowers") \
  X(GKG, BLOCKED, "Blocked") \
  X(GKG, BLOCKED_RULE, "blockedRule") \
  X(GKG, CONCLUSION, "conclusion") \
  X(GKG, PROTECTS, "protects") \
  X(GKG, CODE, "code") \
  X(GKG, MESSAGE, "message") \
  X(GKG, LOCATION, "location")
// clang-format on

/// GKG_RDF_TYPE, GKG_XSD_INTEGER, GKG_GKG_MINT and so on.
enum {
  GKG_VOCABULARY_START,
#define GKG_X(space, name, local) GKG_##space##_##name,
  GKG_VOCABULARY(GKG_X)
#undef GKG_X
      GKG_TRUE, ///< "true"^^xsd:boolean
  GKG_FALSE,
};

#endif
