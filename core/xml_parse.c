/* Fills the compact tree from libxml2's SAX2 events. */
#include <glib.h>
#include <libxml/parser.h>
#include <string.h>

#include "xml.h"

enum {
    MAX_ELEMENTS = 4000000,
    MAX_ATTRIBUTES = 40000000,
    MAX_WARNINGS = 10000, /* each costs libxml2 a formatted message */
    MAX_REST = 1 << 20,   /* of the text after the root element, that is kept */
    NAME_SLOTS = 4096,
    SAX_FIELDS = 5, /* of an attribute: name, prefix, namespace, value, end of the value */
};

/* libxml2 interns names, so a name is known by its address. */
typedef struct {
    const xmlChar *address;
    uint32_t index;
    uint32_t last_value, last_size; /* most values repeat the one before; the size counts the zero */
} Name;

typedef struct {
    size_t used, capacity;
} Fill;

typedef struct {
    RoostXml *xml;
    RoostStream *stream;
    RoostXmlError *error;
    xmlParserCtxt *context;
    Fill elements, attributes, text, rest;
    bool failed, text_follows;
    int warnings;
    uint32_t depth, open[ROOST_XML_MAX_DEPTH];
    Name names[NAME_SLOTS];
} Parser;

/* Keeps the first failure. The parser then runs dry: stopping it from a callback would free what the caller reads. */
static G_GNUC_PRINTF(2, 3) void fail(Parser *parser, const char *format, ...) {
    if (parser->failed)
        return;
    parser->failed = true;
    parser->error->line = parser->context != NULL && parser->context->input != NULL ? parser->context->input->line : 0;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(parser->error->message, sizeof parser->error->message, format, arguments);
    va_end(arguments);
}

static void fail_on_names(Parser *parser) {
    fail(parser, "more than the limit of %d different tags and attribute names", ROOST_XML_MAX_NAMES);
}

/* The array, with room for `more` items unless the parser has failed. */
static inline void *reserve(Parser *parser, void *array, Fill *fill, size_t more, size_t item_size) {
    if (fill->used + more <= fill->capacity)
        return array;
    size_t capacity = 2 * (fill->used + more) + 1024;
    void *grown = capacity <= UINT32_MAX ? g_try_realloc_n(array, capacity, item_size) : NULL;
    if (grown == NULL) {
        fail(parser, "not enough memory");
        return array;
    }
    fill->capacity = capacity;
    return grown;
}

static inline uint32_t add_text(Parser *parser, const xmlChar *text, size_t size) {
    RoostXml *xml = parser->xml;
    xml->text = reserve(parser, xml->text, &parser->text, size + 1, 1);
    if (parser->failed)
        return 0;
    size_t offset = parser->text.used;
    memcpy(xml->text + offset, text, size);
    xml->text[offset + size] = '\0';
    parser->text.used += size + 1;
    return (uint32_t)offset;
}

static void add_name(Parser *parser, Name *name, const xmlChar *address) {
    RoostXml *xml = parser->xml;
    if (address == NULL) {
        fail(parser, "not enough memory");
    } else if (xml->name_count == ROOST_XML_MAX_NAMES) {
        fail_on_names(parser);
    } else {
        *name = (Name){.address = address, .index = xml->name_count};
        xml->names[xml->name_count++] = add_text(parser, address, strlen((const char *)address));
    }
}

static inline Name *find_name(Parser *parser, const xmlChar *prefix, const xmlChar *local) {
    const xmlChar *address = prefix != NULL ? xmlDictQLookup(parser->context->dict, prefix, local) : local;
    size_t slot = (uintptr_t)address % NAME_SLOTS;
    while (parser->names[slot].address != address && parser->names[slot].address != NULL)
        slot = (slot + 1) % NAME_SLOTS;
    if (parser->names[slot].address == NULL)
        add_name(parser, &parser->names[slot], address);
    return &parser->names[slot];
}

static inline RoostXmlAttribute read_attribute(Parser *parser, const xmlChar **fields) {
    Name *name = find_name(parser, fields[1], fields[0]);
    size_t size = (size_t)(fields[4] - fields[3]);
    if (name->last_size != size + 1 || memcmp(parser->xml->text + name->last_value, fields[3], size) != 0) {
        name->last_value = add_text(parser, fields[3], size);
        name->last_size = (uint32_t)size + 1;
    }
    return (RoostXmlAttribute){name->index, name->last_value};
}

static bool make_room(Parser *parser, size_t attribute_count) {
    RoostXml *xml = parser->xml;
    if (parser->depth == ROOST_XML_MAX_DEPTH)
        fail(parser, "elements are nested deeper than the limit of %d", ROOST_XML_MAX_DEPTH);
    if (parser->elements.used == MAX_ELEMENTS)
        fail(parser, "more than the limit of %d elements", MAX_ELEMENTS);
    if (parser->attributes.used + attribute_count > MAX_ATTRIBUTES)
        fail(parser, "more than the limit of %d attributes", MAX_ATTRIBUTES);
    xml->elements = reserve(parser, xml->elements, &parser->elements, 1, sizeof *xml->elements);
    xml->attributes = reserve(parser, xml->attributes, &parser->attributes, attribute_count, sizeof *xml->attributes);
    return !parser->failed;
}

static void on_start(void *data, const xmlChar *tag, const xmlChar *prefix, G_GNUC_UNUSED const xmlChar *uri,
                     G_GNUC_UNUSED int namespace_count, G_GNUC_UNUSED const xmlChar **namespaces, int attribute_count,
                     G_GNUC_UNUSED int default_count, const xmlChar **attributes) {
    Parser *parser = data;
    if (!make_room(parser, (size_t)attribute_count))
        return;
    parser->open[parser->depth++] = (uint32_t)parser->elements.used;
    parser->xml->elements[parser->elements.used++] = (RoostXmlElement){
        .tag = (uint16_t)find_name(parser, prefix, tag)->index,
        .attribute_count = (uint16_t)attribute_count,
        .first_attribute = (uint32_t)parser->attributes.used,
        .line = (uint32_t)parser->context->input->line,
    };
    for (int i = 0; i < attribute_count && !parser->failed; i++, attributes += SAX_FIELDS)
        parser->xml->attributes[parser->attributes.used++] = read_attribute(parser, attributes);
}

static void on_end(void *data, G_GNUC_UNUSED const xmlChar *tag, G_GNUC_UNUSED const xmlChar *prefix,
                   G_GNUC_UNUSED const xmlChar *uri) {
    Parser *parser = data;
    if (!parser->failed)
        parser->xml->elements[parser->open[--parser->depth]].end = (uint32_t)parser->elements.used;
}

/* With no declarations there is no entity to expand or to fetch. */
static void on_doctype(void *data, G_GNUC_UNUSED const xmlChar *name, G_GNUC_UNUSED const xmlChar *public_id,
                       G_GNUC_UNUSED const xmlChar *system_id) {
    Parser *parser = data;
    if (*parser->context->input->cur == '[') {
        fail(parser, "a DOCTYPE that declares entities or anything else is not accepted");
        xmlStopParser(parser->context);
    }
}

static int on_read(void *data, char *buffer, int capacity) {
    Parser *parser = data;
    const xmlParserCtxt *context = parser->context;
    /* libxml2 takes quadratic time over the attributes of one tag before it reports any. It doubles its arrays. */
    if (context != NULL && (context->maxatts > 4 * SAX_FIELDS * ROOST_XML_MAX_NAMES ||
                            xmlDictSize(context->dict) > 4 * ROOST_XML_MAX_NAMES))
        fail_on_names(parser);
    if (parser->failed)
        return 0;
    size_t size = 0;
    const char *bytes = roost_stream_peek(parser->stream, &size);
    size = MIN(size, (size_t)capacity);
    memcpy(buffer, bytes, size);
    roost_stream_skip(parser->stream, size);
    return (int)size;
}

/* libxml2's own messages may quote the input, which holds passwords. */
static const char *cause_of(const xmlError *error) {
    switch (error->code) {
    case XML_ERR_SPACE_REQUIRED:
    case XML_ERR_ATTRIBUTE_WITHOUT_VALUE:
        return "a space is missing between attributes, or a quote or \"=\" is out of place";
    case XML_ERR_ATTRIBUTE_NOT_STARTED:
        return "a value is not in straight quotes";
    case XML_ERR_ATTRIBUTE_NOT_FINISHED:
    case XML_ERR_LT_IN_ATTRIBUTE:
        return "a value lacks its closing quote, holds \"<\" for \"&lt;\", or is over the limit of 10 MB";
    case XML_ERR_ATTRIBUTE_REDEFINED:
        return "an attribute is given twice";
    case XML_ERR_UNDECLARED_ENTITY:
    case XML_WAR_UNDECLARED_ENTITY:
    case XML_ERR_ENTITYREF_SEMICOL_MISSING:
        return "an unknown entity, or \"&\" for \"&amp;\"";
    case XML_ERR_NAME_REQUIRED:
        return "a name is missing, or \"&\" or \"<\" is out of place";
    case XML_ERR_NAME_TOO_LONG:
        return "a name is over the limit of 50000 bytes";
    case XML_ERR_GT_REQUIRED:
        return "a tag lacks its \">\"";
    case XML_ERR_COMMENT_NOT_FINISHED:
    case XML_ERR_HYPHEN_IN_COMMENT:
        return "a comment is not closed, or holds \"--\"";
    case XML_ERR_INVALID_CHAR:
    case XML_I18N_CONV_FAILED:
        return "a control character, or bytes that are not in the file's encoding (UTF-8 unless declared)";
    case XML_ERR_UNSUPPORTED_ENCODING:
        return "the declared encoding is unknown";
    default:
        if (error->code == XML_ERR_INTERNAL_ERROR && g_strcmp0(error->str1, "Huge input lookup") == 0)
            return "a tag is over the limit of 10 MB";
        return error->str1 == NULL && error->message != NULL ? error->message : "not well-formed";
    }
}

static void fail_unclosed(Parser *parser, const char *what) {
    const RoostXml *xml = parser->xml;
    const RoostXmlElement *element = &xml->elements[parser->open[parser->depth - 1]];
    fail(parser, "broken XML: %s <%.64s> of line %u", what, xml->text + xml->names[element->tag], element->line);
}

static void fail_on_markup(Parser *parser) {
    fail(parser, "broken XML: more XML follows the root element");
}

/* Keeps a piece of the text after the root element. Of what is too much to keep, any "<" counts as markup. */
static void keep_rest(Parser *parser, const void *text, size_t size) {
    RoostXml *xml = parser->xml;
    if (parser->rest.used >= MAX_REST) {
        if (memchr(text, '<', size) != NULL)
            fail_on_markup(parser);
        return;
    }
    xml->rest = reserve(parser, xml->rest, &parser->rest, size + 1, 1);
    if (parser->failed)
        return;
    memcpy(xml->rest + parser->rest.used, text, size);
    parser->rest.used += size;
    xml->rest[parser->rest.used] = '\0';
}

/* Whether a "<" starts a tag, and not an address or a link, as in the signature of a mail. */
static bool starts_markup(const char *bracket) {
    const char *name = bracket + 1, *end = name;
    if (!g_ascii_isalpha(*name) && *name != '_')
        return *name == '/' || *name == '?' || *name == '!';
    while (g_ascii_isalnum(*end) || *end == '_' || *end == '-')
        end++;
    return *end == '\0' || *end == '>' || *end == '/' || g_ascii_isspace(*end);
}

static void on_error(void *data, xmlError *error) {
    Parser *parser = data;
    bool warning = error->level < XML_ERR_ERROR || error->domain == XML_FROM_NAMESPACE;
    if (warning && ++parser->warnings > MAX_WARNINGS)
        fail(parser, "more than the limit of %d misused namespaces and reserved names", MAX_WARNINGS);
    if (warning || parser->failed)
        return;
    const xmlParserInput *input = error->domain == XML_FROM_PARSER ? parser->context->input : NULL;
    if (error->code == XML_ERR_NO_MEMORY) {
        fail(parser, "not enough memory");
    } else if (input != NULL && error->code == XML_ERR_DOCUMENT_END) {
        parser->text_follows = true;
        parser->xml->rest_line = input->line;
        keep_rest(parser, input->cur, (size_t)(input->end - input->cur));
    } else if (input != NULL && parser->depth > 0 && input->cur >= input->end) {
        fail_unclosed(parser, "the input ends inside");
    } else if (parser->depth > 0 && error->code == XML_ERR_TAG_NAME_MISMATCH) {
        fail_unclosed(parser, "this closing tag does not match");
    } else {
        const char *cause = cause_of(error);
        fail(parser, "broken XML: %.*s", (int)strcspn(cause, "\n"), cause);
    }
}

/* Also brings a compressed stream to its checksum. */
static void read_rest(Parser *parser) {
    char piece[4096];
    for (int size = 0; (size = on_read(parser, piece, sizeof piece)) > 0;)
        keep_rest(parser, piece, (size_t)size);
    const char *rest = parser->xml->rest;
    for (size_t i = 0; i < parser->rest.used && !parser->failed; i++)
        if (rest[i] == '<' && starts_markup(rest + i))
            fail_on_markup(parser);
}

static void run(Parser *parser, int first_line) {
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .internalSubset = on_doctype,
    };
    parser->context = xmlCreateIOParserCtxt(&handler, parser, on_read, NULL, parser, XML_CHAR_ENCODING_NONE);
    if (parser->context == NULL) {
        fail(parser, "not enough memory");
        return;
    }
    parser->context->input->line = first_line;
    xmlCtxtUseOptions(parser->context, XML_PARSE_NONET | XML_PARSE_NOENT /* or "&amp;" would stay escaped */);
    xmlParseDocument(parser->context);
    if (parser->depth > 0 || parser->elements.used == 0 || !(parser->context->wellFormed || parser->text_follows))
        fail(parser, "broken XML: not well-formed");
    read_rest(parser);
    xmlFreeDoc(parser->context->myDoc);
    xmlFreeParserCtxt(parser->context);
}

bool roost_xml_parse(RoostXml *xml, RoostStream *stream, int first_line, RoostXmlError *error) {
    Parser *parser = g_try_new0(Parser, 1);
    if (parser == NULL) {
        *error = (RoostXmlError){0, "not enough memory"};
        return false;
    }
    parser->xml = xml;
    parser->stream = stream;
    parser->error = error;

    /* The thread's handler, since errors of encoding bypass the parser's own and would be printed. */
    xmlInitParser();
    xmlStructuredErrorFunc old_handler = xmlStructuredError;
    void *old_data = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(parser, (xmlStructuredErrorFunc)on_error);
    run(parser, first_line);
    xmlResetLastError();
    xmlSetStructuredErrorFunc(old_data, old_handler);

    bool failed = parser->failed;
    g_free(parser);
    if (roost_stream_error(stream) == NULL)
        return !failed;
    error->line = 0;
    g_strlcpy(error->message, roost_stream_error(stream), sizeof error->message);
    return false;
}
