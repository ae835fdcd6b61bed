#include "format/options.h"
#include "support/test.h"

START_TEST(the_manual_lists_every_option_with_its_default)
{
    const char *manual = test_read_file("docs/options.md").data;
    const pmaint_option *option;

    for (size_t i = 0; (option = pmaint__option_at(i)); i++) {
        const char *row = strstr(manual, test_format("\n| `%s` | ", option->key));

        if (!row)
            test_fail(__FILE__, __LINE__, option->key);
        row = test_format("%.*s", (int)strcspn(row + 1, "\n"), row + 1);
        if (option->fallback)
            ck_assert_msg(strstr(row, test_format("| `%s` |", option->fallback)), "%s", row);
    }
}
END_TEST

START_TEST(no_option_is_defined_twice)
{
    const pmaint_option *option;

    for (size_t i = 0; (option = pmaint__option_at(i)); i++)
        ck_assert_msg(pmaint__option_find(option->key) == option, "%s", option->key);
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_test(tests, no_option_is_defined_twice);
    tcase_add_test(tests, the_manual_lists_every_option_with_its_default);
}
