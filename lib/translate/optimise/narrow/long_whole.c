/* Without fp64, a whole number of any size is an i64 that is rounded as binary64 would be. The run fails if
 * it outgrows that. */
#include "translate/optimise/narrow/narrowing.h"

void require_long(narrowing *narrowing, ir_op *fits, ir_op *value)
{
    translation *translation = narrowing->rewriter.sweep->translation;
    size_t site = 0;

    while (site < translation->sites.count && translation->sites.items[site].kind != SITE_WHOLE)
        site++;
    if (site == translation->sites.count) {
        const source_text *source = &translation->request->sources[0];
        const char *place = arena_format(translation->arena, "%s:%d:1", source->name, source->first_line);
        LIST_PUSH(translation->arena, translation->sites,
                  (failure_site){.kind = SITE_WHOLE, .place = place, .excerpt = ""});
    }
    ir_add(narrowing->rewriter.builder,
           &(ir_op){
               .code = IR_CHECK, .integer = (int64_t)site, .arg_count = 2, .args = (ir_op *[]){fits, value}});
}

/* The margin covers the error of an estimate in single precision. */
static void require_magnitude(narrowing *narrowing, ir_op *estimate)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_op *limit = ir_const(builder, IR_F32, 0x1p63 - 0x1p42);

    require_long(narrowing, ir_binary(builder, IR_LT, ir_unary(builder, IR_ABS, IR_F32, estimate), limit),
                 estimate);
}

ir_op *long_from_float(narrowing *narrowing, ir_op *value)
{
    require_magnitude(narrowing, value);
    return ir_convert(narrowing->rewriter.builder, IR_I64, value);
}

static ir_op *with_long(ir_builder *builder, ir_code code, ir_op *a, int64_t b)
{
    return ir_binary(builder, code, a, ir_int(builder, IR_I64, b));
}

/* Rounds as binary64 would. */
static ir_op *long_rounded(ir_builder *builder, ir_op *value)
{
    ir_op *excess =
        ir_convert(builder, IR_I32, with_long(builder, IR_SHR, ir_unary(builder, IR_ABS, IR_I64, value), 53));
    ir_op *lost_bits =
        ir_binary(builder, IR_SUB, ir_int(builder, IR_I32, 32), ir_unary(builder, IR_CLZ, IR_I32, excess));
    ir_op *shift = ir_convert(builder, IR_I64, lost_bits);
    ir_op *unit = ir_binary(builder, IR_SHL, ir_int(builder, IR_I64, 1), shift);
    ir_op *is_odd = with_long(builder, IR_AND, ir_binary(builder, IR_SHR, value, shift), 1);
    ir_op *bias = with_long(builder, IR_SHR,
                            ir_binary(builder, IR_ADD, with_long(builder, IR_SUB, unit, 1), is_odd), 1);

    return ir_binary(builder, IR_AND, ir_binary(builder, IR_ADD, value, bias),
                     ir_unary(builder, IR_NEG, IR_I64, unit));
}

ir_op *long_from_element(narrowing *narrowing, ir_op *element)
{
    require_magnitude(narrowing, ir_convert(narrowing->rewriter.builder, IR_F32, element));
    return long_rounded(narrowing->rewriter.builder, element);
}

ir_op *long_arithmetic(narrowing *narrowing, ir_code code, ir_op *a, ir_op *b)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_op *rough = ir_convert(builder, IR_F32, a);

    require_magnitude(narrowing, exact_binary(narrowing, code, rough, ir_convert(builder, IR_F32, b)));
    ir_code wrapping = code == IR_ADD ? IR_WRAPPING_ADD : code == IR_SUB ? IR_WRAPPING_SUB : IR_WRAPPING_MUL;
    return long_rounded(builder, ir_binary(builder, wrapping, a, b));
}
