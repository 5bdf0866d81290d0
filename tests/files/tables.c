/* Tables as people save them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

TestSuite(tables, .init = enter_folder, .fini = leave_folder);

typedef struct table_case {
    const char *path, *text, *expected;
} table_case;

Test(tables, every_form_gives_what_the_clean_one_does)
{
    static const char *const forms[] = {
        "1.5,-2\n3,400\n",
        "\357\273\2771.5,-2\r\n3,400",
        "x,y\r1.5,-2\r3,400\r",
        "x;y\n1,5;-2\n3;400\n",
        "sep=;\nx;y\n1.5;-2\n3;400\n",
        "x\ty\n1,5\t-2\n3\t400\n",
        "  x     y\n  1,5  -2\n  3\t  400  \n",
        "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"3\",\"400\"\n",
        "\"x, \"\"in\"\"\nm\", y\n1.5, -2\n3 , 400\n",
        "Run 7 of 3 May, by Ann\n\nx,y\n1.5,-2\n3,400\n",
        "Results,\n,\nx,y\nm,kg\n1.5,-2\n,\n3,400\n,\n\n",
        "# a 5\" disk, \"new\n# x y\n1.5 -2 # first\n  # more\n3 400\n",
        "0.15D+01 -.2d1\n+3. 4E+002\n",
        "x,y,\n1.5,-2,\n3,400,\n",
        "x,y\n1.5,-2,\n3,400,\n",
        ";;\n;x;y\n;1,5;-2\n;3;400\n",
        "\t1.5\t\342\210\2222\n\t3\t400\n",
    };

    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        write_text("A.CSV", forms[i]);
        const char *loaded = loaded_text("A.CSV");
        cr_expect_str_eq(loaded, "[[1.5,-2],[3,400]]", "%s gave %s", forms[i], loaded);
    }
}

Test(tables, columns_gaps_and_special_numbers)
{
    static const table_case cases[] = {
        {"a.txt", "Title\nheight\n1\n\n2.5\n", "[1,2.5]"},
        {"a.csv", "1,2,3\n", "[[1,2,3]]"},
        {"a.csv", "1,2\n3,4\n", "[[1,2],[3,4]]"},
        {"a.txt", "x,y\n1,2\n3,4\n", "[[1,2],[3,4]]"},
        {"a.csv", "1,,3\n,5,\n", "[[1,NaN,3],[NaN,5,NaN]]"},
        {"a.tsv", "1\t\t3\n\t5\t\n", "[[1,NaN,3],[NaN,5,NaN]]"},
        {"a.csv", "x,y\n1,\n2,\n", "[[1,NaN],[2,NaN]]"},
        {"a.csv", "x\n\"\"\n1\n\"\"\n", "[NaN,1,NaN]"},
        {"a.csv", "1,234;2,500\n", "[[1.234,2.5]]"},
        {"a.dat", "nan -Inf INFINITY -0 0.15-100\n", "[[NaN,-Infinity,Infinity,-0,1.5e-101]]"},
        {"a.csv:t", "day,place,t\n2024-01-01,\"Rome, IT\",7.5\n2024-01-02,Oslo 2,\n", "[7.5,NaN]"},
        {"a.csv:mass (kg)", "X;MASS (KG)\n1;2\n", "[2]"},
        {"a.csv:v", "site,v\nRome,\nOslo,2\n", "[NaN,2]"},
        {"a.csv", "Title\n\"\"\nNa\n1\n", "[1]"},
        {"a.csv:v", "day;site;v\n2024-01-02;Rome;1,5\n", "[1.5]"},
        {"a.dat:y", "x y\n# y up\n1 2\n", "[2]"},
        {"a.csv:t", "T,t\nK,s\n1,2\n", "[2]"},
        {"a.dat:y", "# made today\n# x y\n1 2\n", "[2]"},
        {"a.csv:Wert", "Wert\n1,5\n2\n", "[1.5,2]"},
        {"a.csv:v", "v,note\n,broken\n2,\n3,\n", "[NaN,2,3]"},
        {"a.csv:v", "a,b,v\nRome,Italy,\nOslo,,2\n", "[NaN,2]"},
        {"a.csv:v", "day,site,v\nUTC,,kg\n2024-01-02,Rome,2\n", "[2]"},
        {"a.csv:v", "Results,May\nsite,v\nRome,2\n", "[2]"},
        {"a.csv", "x,y\n1,234.5\n", "[[1,234.5]]"},
        {"a.txt", "x y\n1 234\n", "[[1,234]]"},
        {"a.csv", ",0,1\n,2,3\n", "[[0,1],[2,3]]"},
        {"a.csv", "####,,\n#NVT run\n1,2\n#3,4\n####\n5,6\n", "[[1,2],[5,6]]"},
        {"a.csv", "007,999999999,12345678901,4\n1,2,3e1,\n", "[[7,999999999,12345678901,4],[1,2,30,NaN]]"},
    };

    for (const table_case *each = cases; each < cases + sizeof cases / sizeof *cases; each++) {
        write_text(each->path, each->text);
        const char *loaded = loaded_text(each->path);
        cr_expect_str_eq(loaded, each->expected, "%s gave %s", each->text, loaded);
    }
}

Test(tables, what_is_doubtful_is_refused_with_its_line)
{
    static const table_case cases[] = {
        {"a.csv", "x,y\r\n1,2\r\n3,4a\r\n", "a.csv, line 3: '4a' in column 2 is not a number"},
        {"a.csv", "1;2\n3,4\n5,6\n", "line 1: '1;2'"},
        {"a.txt", "v\nabout 1.5\n2\n", "line 2: 'about 1.5'"},
        {"a.csv:v", "site,v\nRome,n/a\nOslo,2\n", "line 2: 'n/a'"},
        {"a.csv:v", "site,v\nRome,1\nOslo,2\nTotal,3\n", "line 4: the last row looks like a total"},
        {"a.csv:v", "a,b,v\nx,y,1\n,Mean:,1\n", "line 3: the last row looks like a total"},
        {"a.csv:v", "site,v\nRome,bad\nOslo,2\n", "line 2: 'bad'"},
        {"a.csv:v", "site,v\nPlot 1 #a,5\nb,6\nc,7\n", "line 2: this row has 1 field"},
        {"a.csv", "x,y\n,n.d.\n1,2\n", "line 2: 'n.d.'"},
        {"a.csv", "x\n--\n1\n", "line 2: '--'"},
        {"a.csv", "x,y\n1,2\n####,4\n", "line 3: '####'"},
        {"a.csv", "x;y\n1;2\n#N/D;4\n", "line 3: '#N/D'"},
        {"a.csv", "x;y\n1;2\n#\302\241DIV/0!;4\n", "line 3: '#"},
        {"a.csv", "v\n1,234.5\n2,345.6\n", "line 2: this may be several columns"},
        {"a.txt", "v\n1 234,5\n12 345\n", "line 2: this may be several columns"},
        {"a.csv", ",0,1\n0,1.5,2.5\n", "line 1: this row may be data"},
        {"a.csv", "1,x\n3,4\n", "line 1: 'x'"},
        {"a.csv", "x,y\nNA,NA\n3,4\n", "line 2: 'NA'"},
        {"a.csv", "x,y\n1,2\n#N/A,4\n", "line 3: '#N/A'"},
        {"a.csv", "x,y\n1,2\n#DIV/0!,4\n", "line 3: '#DIV/0!'"},
        {"a.txt", "1.2.3\n4\n", "line 1: '1.2.3'"},
        {"a.csv", "\"a\nb\",c\n1,2\nx,y\n", "line 4: 'x'"},
        {"a.csv", "1,2,3\n4,5\n6,7,8\n", "line 2: this row has 2 fields"},
        {"a.csv", "1,2,3\n4,5,6,7\n", "line 2: this row has 4 fields"},
        {"a.csv", "x,y,z\n1,2\n3,4,5\n6,7,8\n", "line 2: this row has 2 fields"},
        {"a.csv", "1,5;2\n1.500;3\n", "line 1: a number has a comma, and one on line 2 has a point"},
        {"a.csv", "1,2\n\"1,234\",3\n", "line 2: a comma before three digits"},
        {"a.csv", "Wert\n1,5\n2,25\n", "line 2: the comma may part two columns"},
        {"a.txt", "1,5\n2,25\n", "line 1: the comma may part two columns"},
        {"a.csv", "1,2\n\"3,4\n", "line 2: a quote is never closed"},
        {"a.csv:z", "x,y\n1,2\n", "no column 'z'; it has 'x', 'y'"},
        {"a.csv:x", "x,x\n1,2\n", "line 1: 2 columns are called 'x'"},
        {"a.csv:x", "1,2,3\n", "no named column"},
        {"a.csv", "x,y\n", "no row of numbers"},
        {"a.csv", "", "no row of numbers"},
    };

    for (const table_case *each = cases; each < cases + sizeof cases / sizeof *cases; each++) {
        write_text(each->path, each->text);
        const char *message = loaded_text(each->path);
        cr_expect(strstr(message, each->expected), "%s gave %s", each->text, message);
    }
}

Test(tables, a_wide_first_row_does_not_claim_memory_for_short_ones)
{
    enum { COUNT = 500000 };
    FILE *file = fopen("a.csv", "wb");

    for (int i = 0; i < 2 * COUNT; i++)
        fputs(i < COUNT ? "1," : "1\n", file);
    fclose(file);
    cr_expect(strstr(loaded_text("a.csv"), "line 2: this row has 1 field,"));
}

/* The file spans many buffers, so line ends fall on their edges. */
Test(tables, numbers_are_rounded_as_strtod_rounds_them)
{
    enum { COUNT = 200000 };
    static double expected[COUNT], loaded[COUNT];
    unsigned short seed[3] = {1, 2, 3};
    FILE *file = fopen("a.txt", "wb");
    gpucl_array *array;

    for (int i = 0; i < COUNT; i++) {
        char text[64];
        double low = ldexp(erand48(seed) + erand48(seed) / 1e9, i % 200 - 100);
        /* Halfway between two doubles is the hardest place. */
        snprintf(text, sizeof text, "%.*Le", 12 + i % 9, ((long double)low + nextafter(low, INFINITY)) / 2);
        expected[i] = strtod(text, NULL);
        fprintf(file, "%s\r\n", text);
    }
    fclose(file);
    OK(gpucl_file_load(context, "a.txt", &array));
    OK(gpucl_array_read(array, loaded, sizeof loaded));
    for (int i = 0; i < COUNT; i++)
        if (loaded[i] != expected[i])
            cr_assert_fail("line %d gave %a, not %a", i + 1, loaded[i], expected[i]);
}
