// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <yajl/yajl_gen.h>

#include "base/memory.h"
#include "base/text.h"

static yajl_gen generator;
static unsigned int depth;

static void write_out(void *out, const char *text, size_t length)
{
	fwrite(text, 1, length, out);
}

static void write_string(const char *text)
{
	AUTO_FREE char *escaped = text_escape(text, strlen(text));

	yajl_gen_string(generator, (const unsigned char *)escaped, strlen(escaped));
}

static yajl_gen member(const char *name)
{
	if (!generator) {
		generator = must(yajl_gen_alloc(NULL));
		yajl_gen_config(generator, yajl_gen_print_callback, write_out, stdout);
	}
	if (name)
		write_string(name);
	return generator;
}

static void leave(void)
{
	if (--depth == 0)
		yajl_gen_reset(generator, "\n");
}

void json_object(const char *name)
{
	yajl_gen_map_open(member(name));
	depth++;
}

void json_object_end(void)
{
	yajl_gen_map_close(generator);
	leave();
}

void json_array(const char *name)
{
	yajl_gen_array_open(member(name));
	depth++;
}

void json_array_end(void)
{
	yajl_gen_array_close(generator);
	leave();
}

void json_null(const char *name)
{
	yajl_gen_null(member(name));
}

void json_string(const char *name, const char *value)
{
	if (!value) {
		json_null(name);
		return;
	}
	member(name);
	write_string(value);
}

void json_uint(const char *name, uint64_t value)
{
	char digits[24];

	yajl_gen_number(member(name), digits, snprintf(digits, sizeof(digits), "%" PRIu64, value));
}

void json_real(const char *name, double value)
{
	char digits[32];

	if (!isfinite(value)) {
		json_null(name);
		return;
	}
	yajl_gen_number(member(name), digits, snprintf(digits, sizeof(digits), "%.6g", value));
}

void json_bool(const char *name, bool value)
{
	yajl_gen_bool(member(name), value);
}
