from statsforecast import StatsForecast
from statsforecast.models import HistoricAverage, Naive, SeasonalNaive
from statsforecast.utils import generate_series
from utilsforecast.evaluation import evaluate
from utilsforecast.losses import mae

series = generate_series(6, min_length=100, max_length=100, equal_ends=True)
forecaster = StatsForecast([Naive(), SeasonalNaive(7), HistoricAverage()], "D")
backtest = forecaster.cross_validation(df=series, h=7, n_windows=3, step_size=7, level=[80])
backtest.to_csv("statsforecast_backtest.csv", float_format="%.5f")
evaluate(backtest.drop(columns="cutoff"), [mae]).to_csv("statsforecast_by_series.csv", index=False)
