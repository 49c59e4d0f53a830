#include "xml.h"

#include <glib.h>
#include <string.h>

void roost_xml_clear(RoostXml *xml) {
    g_clear_pointer(&xml->elements, g_free);
    g_clear_pointer(&xml->attributes, g_free);
    g_clear_pointer(&xml->text, g_free);
    g_clear_pointer(&xml->rest, g_free);
    xml->name_count = 0;
}

uint32_t roost_xml_find_name(const RoostXml *xml, const char *name) {
    for (uint32_t i = 0; i < xml->name_count; i++)
        if (strcmp(xml->text + xml->names[i], name) == 0)
            return i;
    return ROOST_XML_NO_NAME;
}

const char *roost_xml_value(const RoostXml *xml, uint32_t element, uint32_t name) {
    const RoostXmlElement *owner = &xml->elements[element];
    for (uint32_t i = owner->first_attribute; i < owner->first_attribute + owner->attribute_count; i++)
        if (xml->attributes[i].name == name)
            return xml->text + xml->attributes[i].value;
    return NULL;
}

uint32_t roost_xml_child_count(const RoostXml *xml, uint32_t element) {
    uint32_t count = 0;
    for (uint32_t child = element + 1; child < xml->elements[element].end; child = xml->elements[child].end)
        count++;
    return count;
}

/* Whether `b` has each counted attribute of `a`, with the same value. */
static bool covers(const RoostXml *xml, const bool *counted, uint32_t a, uint32_t b) {
    const RoostXmlElement *owner = &xml->elements[a];
    for (uint32_t i = owner->first_attribute; i < owner->first_attribute + owner->attribute_count; i++) {
        RoostXmlAttribute attribute = xml->attributes[i];
        if (!counted[attribute.name])
            continue;
        const char *value = roost_xml_value(xml, b, attribute.name);
        if (value == NULL || strcmp(value, xml->text + attribute.value) != 0)
            return false;
    }
    return true;
}

static bool agree(const RoostXml *xml, const bool *counted, uint32_t a, uint32_t b) {
    const RoostXmlElement *x = &xml->elements[a], *y = &xml->elements[b];
    if (x->tag != y->tag)
        return false;
    /* Mostly both have the same attributes in the same order, and equal values are stored once. */
    bool aligned = x->attribute_count == y->attribute_count;
    for (uint32_t i = 0; aligned && i < x->attribute_count; i++) {
        RoostXmlAttribute p = xml->attributes[x->first_attribute + i], q = xml->attributes[y->first_attribute + i];
        aligned = p.name == q.name;
        if (aligned && counted[p.name] && p.value != q.value && strcmp(xml->text + p.value, xml->text + q.value) != 0)
            return false;
    }
    return aligned || (covers(xml, counted, a, b) && covers(xml, counted, b, a));
}

static bool alike(const RoostXml *xml, const RoostXmlShape *shape, uint32_t a, uint32_t b) {
    if (!agree(xml, shape->own, a, b))
        return false;
    uint32_t a_end = xml->elements[a].end, b_end = xml->elements[b].end;
    for (a++, b++; a < a_end && b < b_end; a = xml->elements[a].end, b = xml->elements[b].end)
        if (!agree(xml, shape->child, a, b))
            return false;
    return a == a_end && b == b_end;
}

static uint32_t mix(uint32_t hash, uint32_t value) {
    hash = (hash ^ value) * 2654435761U;
    return hash ^ (hash >> 16);
}

/* A sum, so that the order of the attributes does not matter. */
static uint32_t hash_element(const RoostXml *xml, const bool *counted, uint32_t element) {
    const RoostXmlElement *owner = &xml->elements[element];
    uint32_t hash = owner->tag;
    for (uint32_t i = owner->first_attribute; i < owner->first_attribute + owner->attribute_count; i++)
        if (counted[xml->attributes[i].name])
            hash += mix(g_str_hash(xml->text + xml->attributes[i].value), xml->attributes[i].name);
    return hash;
}

static uint32_t hash_shape(const RoostXml *xml, const RoostXmlShape *shape, uint32_t element) {
    uint32_t hash = mix(1, hash_element(xml, shape->own, element));
    for (uint32_t child = element + 1; child < xml->elements[element].end; child = xml->elements[child].end)
        hash = mix(hash, hash_element(xml, shape->child, child));
    return hash;
}

bool roost_xml_group(const RoostXml *xml, const RoostXmlShape *shape, const uint32_t *elements, uint32_t count,
                     uint32_t *first) {
    size_t size = 2 * (size_t)count + 1;
    uint32_t *seen = g_try_new0(uint32_t, size); /* open addressing; holds positions plus one */
    if (seen == NULL)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0 && alike(xml, shape, elements[i - 1], elements[i])) { /* cheaper than hashing, and usually so */
            first[i] = first[i - 1];
            continue;
        }
        size_t slot = hash_shape(xml, shape, elements[i]) % size;
        while (seen[slot] != 0 && !alike(xml, shape, elements[seen[slot] - 1], elements[i]))
            slot = (slot + 1) % size;
        if (seen[slot] == 0)
            seen[slot] = i + 1;
        first[i] = seen[slot] - 1;
    }
    g_free(seen);
    return true;
}
