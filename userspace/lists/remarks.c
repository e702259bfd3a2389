// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/remarks.h"

#define REMARK_BYTES_MAX 120
#define REMARKS_BYTES_MAX (64 << 20)

/*
 * Unaligned, and followed by the text and a NUL. A list from several files has each line number
 * several times, so the top words of the entry's addresses go with it.
 */
struct remark {
	uint32_t line;
	uint32_t first;
	uint32_t last;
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

const char *remarks_find(const struct list *list, const struct entry *entry, uint32_t line)
{
	const uint32_t word = entry->src.first.word[0];
	const char *const bytes = list->remarks.items;

	for (size_t at = 0; list->remarks.count - at > sizeof(struct remark);) {
		const struct remark *remark = (const void *)(bytes + at);
		const char *const text = (const char *)(remark + 1);
		const char *const end = memchr(text, '\0', bytes + list->remarks.count - text);

		if (!end)
			break;
		if (remark->line == line && word >= remark->first && word <= remark->last)
			return text;
		at = end + 1 - bytes;
	}
	return NULL;
}
