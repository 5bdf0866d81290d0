/* For merging objects. The linker sorts a section named .pdata without moving its relocations, which ruins the
 * unwind tables that longjmp() follows. Under this name it is left alone until the final link. */
OUTPUT_FORMAT(pe-x86-64)
SECTIONS
{
    .pdata$m : { *(.pdata .pdata.*) }
}
