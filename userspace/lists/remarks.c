// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/remarks.h"

#define REMARK_BYTES_MAX 120
#define REMARKS_BYTES_MAX (64 << 20)
#define WITH_EXCEPTIONS_BYTES_MAX (96 << 20)

/*
 * Unaligned, and followed by the text and a NUL. A list from several files has each line number
 * several times, so the top words of the entry's addresses go with it.
 */
struct remark {
	uint32_t line;
	uint32_t first;
	uint32_t last;
} __attribute__((packed));

/* It follows a remark whose text is empty. */
struct excepted {
	struct bw_span span;
	uint8_t family;
} __attribute__((packed));

void remarks_add(struct list *list, uint32_t first, uint32_t last, uint32_t line, struct slice text)
{
	struct vec *remarks = &list->remarks;
	struct remark *remark;
	size_t length;
	char *copy;

	while (!slice_empty(text) && (is_blank(*text.at) || *text.at == '#' || *text.at == ';' ||
				      *text.at == '/' || *text.at == ','))
		text.at++;
	length = slice_length(text);
	if (length > REMARK_BYTES_MAX)
		for (length = REMARK_BYTES_MAX; length && (text.at[length] & 0xc0) == 0x80;)
			length--;
	if (!length || remarks->count > REMARKS_BYTES_MAX)
		return;
	remark = vec_extend(remarks, sizeof(*remark) + length + SLICE_PADDING, 1);
	*remark = (struct remark){ line, first, last };
	copy = (char *)(remark + 1);
	for (size_t at = 0; at < length; at += SLICE_PADDING)
		memcpy(copy + at, text.at + at, SLICE_PADDING);
	copy[length] = '\0';
	remarks->count -= SLICE_PADDING - 1;
}

void remarks_add_exception(struct list *list, const struct entry *entry, uint32_t line)
{
	struct {
		struct remark remark;
		char text;
		struct excepted excepted;
	} __attribute__((packed)) row = { { .line = line }, '\0', { entry->src, entry->family } };

	if (list->remarks.count < WITH_EXCEPTIONS_BYTES_MAX)
		vec_append(&list->remarks, &row, sizeof(row), 1);
}

/* The remark at *@at, which moves past it; or NULL at the end, or at damage. */
static const struct remark *next_remark(const struct vec *remarks, size_t *at)
{
	const struct remark *remark;
	size_t length;

	if (remarks->count - *at <= sizeof(*remark))
		return NULL;
	remark = (const void *)((const char *)remarks->items + *at);
	*at += sizeof(*remark);
	length = strnlen((const char *)(remark + 1), remarks->count - *at);
	*at += 1 + (length ?: sizeof(struct excepted));
	return *at <= remarks->count ? remark : NULL;
}

const char *remarks_find(const struct list *list, const struct entry *entry, uint32_t line)
{
	const uint32_t word = entry->src.first.word[0];
	const struct remark *remark;

	for (size_t at = 0; (remark = next_remark(&list->remarks, &at));) {
		const char *const text = (const char *)(remark + 1);

		if (*text && remark->line == line && word >= remark->first && word <= remark->last)
			return text;
	}
	return NULL;
}

bool remarks_next_exception(const struct list *list, const struct entry *subject, size_t *at,
			    struct entry *found, uint32_t *line)
{
	for (const struct remark *remark; (remark = next_remark(&list->remarks, at));) {
		const char *const text = (const char *)(remark + 1);
		const struct excepted *excepted = (const void *)(text + 1);

		if (*text || excepted->family != subject->family)
			continue;
		*found = entry_from_span(excepted->span, excepted->family);
		*line = remark->line;
		if (span_overlaps(&found->src, &subject->src))
			return true;
	}
	return false;
}
