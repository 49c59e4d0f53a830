/* A compact XML tree: elements and attributes in flat arrays, without text or comments. */
#ifndef ROOST_XML_H
#define ROOST_XML_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "stream.h"

enum {
    ROOST_XML_MAX_DEPTH = 100,
    ROOST_XML_MAX_NAMES = 1000, /* different tags and attribute names */
    ROOST_XML_NO_NAME = ROOST_XML_MAX_NAMES,
};

typedef struct {
    uint32_t name;  /* an index of `names` */
    uint32_t value; /* an offset in `text` */
} RoostXmlAttribute;

/* Elements lie in document order: the first child follows its parent, and the next starts at that child's `end`. */
typedef struct {
    uint16_t tag, attribute_count;
    uint32_t first_attribute, end, line;
} RoostXmlElement;

typedef struct {
    RoostXmlElement *elements; /* the root comes first */
    RoostXmlAttribute *attributes;
    char *text; /* names and values, each ended by a zero */
    char *rest; /* the plain text after the root element, or its start; NULL if there is none */
    int rest_line;
    uint32_t name_count;
    uint32_t names[ROOST_XML_MAX_NAMES]; /* offsets in `text` */
} RoostXml;

typedef struct {
    int line; /* 0 if the fault is not in the XML */
    char message[256];
} RoostXmlError;

/* Fills a zeroed tree, which is to be cleared whatever the result. Plain text may follow the root element.
 * No message quotes a value. */
bool roost_xml_parse(RoostXml *xml, RoostStream *stream, int first_line, RoostXmlError *error);
void roost_xml_clear(RoostXml *xml);

/* The index of a name, or ROOST_XML_NO_NAME if the document does not use it. */
uint32_t roost_xml_find_name(const RoostXml *xml, const char *name);

/* The value of an attribute, or NULL. */
const char *roost_xml_value(const RoostXml *xml, uint32_t element, uint32_t name);

uint32_t roost_xml_child_count(const RoostXml *xml, uint32_t element);

/* Which attributes, by name, count when two elements are compared, and which when their children are. */
typedef struct {
    bool own[ROOST_XML_MAX_NAMES + 1], child[ROOST_XML_MAX_NAMES + 1];
} RoostXmlShape;

/* Sets first[i] to the least j for which elements[j] has the shape of elements[i]. False if memory runs out. */
bool roost_xml_group(const RoostXml *xml, const RoostXmlShape *shape, const uint32_t *elements, uint32_t count,
                     uint32_t *first);

#endif
