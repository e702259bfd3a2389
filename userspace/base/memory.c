// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/error.h"

#define HUGE_PAGE_BYTES (2UL << 20)
#define HUGE_BYTES (HUGE_PAGE_BYTES / 2)
#define MALLOC_OVERHEAD 64

void *must(void *allocation)
{
	if (!allocation)
		die("out of memory; free some or raise the limit, then try again");
	return allocation;
}

/* Large arrays are read at random, where huge pages save most page faults and TLB misses. */
static void *prefer_huge_pages(void *allocation, size_t bytes)
{
	const uintptr_t start = (uintptr_t)allocation & -(uintptr_t)getpagesize();

	if (bytes >= HUGE_BYTES)
		madvise((void *)start, (uintptr_t)allocation + bytes - start, MADV_HUGEPAGE);
	return allocation;
}

void *must_calloc(size_t count, size_t size)
{
	return prefer_huge_pages(must(calloc(MAX(count, 1), size)), count * size);
}

char *must_vprintf(const char *format, va_list arguments)
{
	char *text;

	return must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *must_printf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = must_vprintf(format, arguments);
	va_end(arguments);
	return text;
}

void must_append(char **text, const char *format, ...)
{
	AUTO_FREE char *before = *text, *more = NULL;
	va_list arguments;

	va_start(arguments, format);
	more = must_vprintf(format, arguments);
	va_end(arguments);
	*text = must_printf("%s%s", before ?: "", more);
}

void vec_reserve(struct vec *vec, size_t more, size_t size)
{
	const size_t needed = MAX(vec->count + more, 16);

	if (needed <= vec->capacity)
		return;
	vec->capacity = MAX(needed, vec->capacity + vec->capacity / 2);
	/* Linux aligns a mapping of whole huge pages, and can then use them for all of it. */
	if (vec->capacity > HUGE_BYTES / size && vec->capacity < PTRDIFF_MAX / size)
		vec->capacity = (roundup(vec->capacity * size + MALLOC_OVERHEAD, HUGE_PAGE_BYTES) -
				 MALLOC_OVERHEAD) /
				size;
	vec->items = prefer_huge_pages(must(reallocarray(vec->items, vec->capacity, size)),
				       vec->capacity * size);
}

void vec_append(struct vec *vec, const void *items, size_t count, size_t size)
{
	if (count)
		memcpy(vec_extend(vec, count, size), items, count * size);
}

void vec_free(struct vec *vec)
{
	free(vec->items);
	*vec = (struct vec){ 0 };
}

int compare_u64(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

bool strings_include(const struct vec *strings, const char *text)
{
	for (size_t i = 0; strings && i < strings->count; i++)
		if (!strcmp(((const char *const *)strings->items)[i], text))
			return true;
	return false;
}

void free_indirect(void *pointer)
{
	free(*(void **)pointer);
}

void close_indirect(const int *fd)
{
	const int error = errno;

	if (*fd >= 0)
		close(*fd);
	errno = error;
}
