/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Allocation and growing arrays for the command. Running out of memory ends it with a message and
 * status 2, which is safe because every change to shared state is made to survive SIGKILL.
 */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* Returns @allocation, or exits if it is NULL. */
void *must(void *allocation) __attribute__((returns_nonnull));
void *must_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *must_printf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *must_vprintf(const char *format, va_list arguments)
	__attribute__((format(printf, 1, 0), returns_nonnull));

/* Adds to the end of the allocated text at @text, which may be NULL. */
void must_append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* All zero is an empty array. Growing moves the items. */
struct vec {
	void *items;
	size_t count;
	size_t capacity;
};

void vec_reserve(struct vec *vec, size_t more, size_t size);
void vec_free(struct vec *vec);

/* Appends @count uninitialised items of @size bytes, and returns the first. */
static inline void *vec_extend(struct vec *vec, size_t count, size_t size)
{
	if (!vec->items || vec->capacity - vec->count < count)
		vec_reserve(vec, count, size);
	vec->count += count;
	return (char *)vec->items + (vec->count - count) * size;
}

/* Appends a copy of @count items. */
void vec_append(struct vec *vec, const void *items, size_t count, size_t size);

#define vec_push(vec, type) ((type *)vec_extend(vec, 1, sizeof(type)))

/* @item is a pointer that the caller declared. */
#define vec_for_each(item, vec)     \
	for ((item) = (vec)->items; \
	     (item) && (item) < (__typeof__(item))(vec)->items + (vec)->count; (item)++)

/* For qsort() and bsearch(), of items that start with a uint64_t. */
int compare_u64(const void *left, const void *right);

/* Whether @strings, an array of const char * or NULL, has one that equals @text. */
bool strings_include(const struct vec *strings, const char *text);

void free_indirect(void *pointer);
void close_indirect(const int *fd);

#define AUTO_FREE __attribute__((cleanup(free_indirect)))
#define AUTO_CLOSE __attribute__((cleanup(close_indirect)))
#define AUTO_VEC __attribute__((cleanup(vec_free)))
